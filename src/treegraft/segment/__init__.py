"""Cutting plain text into sentences and words."""
