"""The training loop, its two tasks, and the decisions of self-training."""
