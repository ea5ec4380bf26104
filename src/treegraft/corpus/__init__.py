"""Sentences and the files that hold them."""
