"""What runs: the command line, the servers and the clients."""
