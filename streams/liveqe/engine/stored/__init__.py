"""The stored form of the state and the journal: its types, its readers and its migrations."""
