"""From a text file to a parser."""
