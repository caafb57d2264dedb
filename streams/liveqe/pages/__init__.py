"""The parts that pages for people are made of: marked text, tables, charts and their style."""
