"""Base models, trained in batch: the systems of Martins et al. (2017), and a fine-tuned encoder."""
