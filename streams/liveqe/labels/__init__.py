"""The labels that a post-edit yields: HTER, word tags and gap tags."""
