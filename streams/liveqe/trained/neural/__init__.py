"""NeuralQE: recurrent networks over words, their aligned source words and their parts of speech."""
