"""Treebanks, languages and pools, and how to download what publishers offer."""
