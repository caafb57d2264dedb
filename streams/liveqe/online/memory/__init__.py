"""What a shard remembers of its post-edits. Each part is read before it learns a row."""
