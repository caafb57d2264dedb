"""A fine-tuned multilingual encoder, with heads for words, gaps and HTER."""
