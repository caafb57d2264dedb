"""StackedQE: NeuralQE as features of LinearQE."""
