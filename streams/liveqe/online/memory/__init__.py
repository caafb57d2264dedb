"""The structures that the blocks keep their counts and sentences in."""
