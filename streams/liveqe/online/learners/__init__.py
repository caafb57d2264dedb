"""Small online learners. Each has `predict_one(x)`, which changes nothing, and `learn_one(x, y)`."""
