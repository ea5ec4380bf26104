"""A whole parser, from text to trees, and its model folder."""
