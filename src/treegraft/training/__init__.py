"""The training loop, and the decisions of self-training."""
