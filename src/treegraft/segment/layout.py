"""How plain text is laid out in lines. The commands import this, so it imports little."""

from enum import StrEnum


class Layout(StrEnum):
    AUTO = "auto"  # `wrapped` or `paragraphs`
    SENTENCES = "sentences"  # each line is one sentence
    PARAGRAPHS = "paragraphs"  # each line is one or more
    WRAPPED = "wrapped"  # sentences run on from line to line
