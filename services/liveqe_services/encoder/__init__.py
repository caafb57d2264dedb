"""The live encoder in a service: its stored snapshots, its trainer, and what joins them to a worker."""
