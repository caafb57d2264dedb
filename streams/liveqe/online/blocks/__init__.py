"""The kinds of evidence. Each block keeps its own state, and recalls named signals from it."""
