"""Users' files: readers that stream them as events, and writers that put predictions into them."""
