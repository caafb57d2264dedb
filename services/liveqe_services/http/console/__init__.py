"""The console at `/`: its files, and the routes that only it needs. It calls the API like any client."""
