"""Raw text to tokens, language tags to shards, and the checks that need no model."""
