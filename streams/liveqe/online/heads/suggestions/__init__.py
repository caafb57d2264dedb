"""Suggested fixes. `head` tells the whole story, and each other module is one step of it."""
