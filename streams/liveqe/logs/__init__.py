"""Readers that stream files as events."""
