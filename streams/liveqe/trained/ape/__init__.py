"""APE-based QE: post-edits the MT automatically, and reports what it changed."""
