"""The comparisons of Turchi et al. (2014): batch, adaptive and empty models, on any log."""
