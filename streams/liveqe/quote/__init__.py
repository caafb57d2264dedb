"""What a new job will cost, from its predictions."""
