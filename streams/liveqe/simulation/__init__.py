"""Runs the engine offline: on old logs, and on simulated editors."""
