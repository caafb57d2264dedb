"""What `linear` and `neural` know of a word: its syntax, its source word and its known n-grams."""
