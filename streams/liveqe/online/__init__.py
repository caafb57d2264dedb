"""The models that learn from each post-edit as it arrives."""
