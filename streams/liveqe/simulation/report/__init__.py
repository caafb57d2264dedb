"""What a replay says that liveqe would have saved."""
