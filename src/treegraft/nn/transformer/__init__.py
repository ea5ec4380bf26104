"""Pretrained transformers, as readers of words."""
