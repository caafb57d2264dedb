"""What a server does on any backend: own partitions, checkpoint them, and answer requests."""
