"""All the systems, stacked."""
