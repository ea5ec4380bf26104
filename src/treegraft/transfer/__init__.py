"""From a text file to a parser: a small study that the user never has to see."""
