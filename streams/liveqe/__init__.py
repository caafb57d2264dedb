"""Machine translation quality estimation that learns from every post-edit."""
