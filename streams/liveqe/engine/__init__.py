"""The deterministic core: journal records in; predictions, labels and state out."""
