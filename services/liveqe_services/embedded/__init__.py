"""The journal and the checkpoints in SQLite, in a data folder."""
