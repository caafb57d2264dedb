"""LinearQE: a first-order sequential model over hand-made features."""
