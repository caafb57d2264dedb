"""Learns the shipped weights, from MLQE-PE's training sets alone."""
