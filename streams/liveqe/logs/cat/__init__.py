"""The bilingual files of CAT tools. Each format's module reads its units, and marks them."""
