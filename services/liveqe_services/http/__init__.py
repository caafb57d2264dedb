"""The HTTP API, the same on every backend."""
