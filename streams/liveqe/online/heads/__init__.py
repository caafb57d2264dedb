"""The answers. Each head reads the evidence, and fills in its part of a prediction."""
