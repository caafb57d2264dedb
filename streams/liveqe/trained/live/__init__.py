"""The live encoder: a pretrained encoder that each shard fine-tunes on its own post-edits, as they come."""
