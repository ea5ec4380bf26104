"""Encoders: from each word's inputs to its state in the sentence."""
