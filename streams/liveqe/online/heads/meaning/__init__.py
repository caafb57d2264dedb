"""Whether each word has a counterpart on the other side."""
