"""What every reader gives: sentences and words as the file has them."""

from dataclasses import dataclass, field

Values = dict[str, str]  # by tier


@dataclass
class Word:
    """Each list has a value for each morpheme, or one for the whole word, or none."""

    form: str
    morphemes: list[str] = field(default_factory=list)  # affixes keep their hyphens
    glosses: list[str] = field(default_factory=list)
    lemmas: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    gloss: str = ""  # of the word as a whole


@dataclass
class Phrase:
    line: int
    words: list[Word]
    values: Values  # all that belongs to no one word
    unaligned: list[str] = field(default_factory=list)  # tiers that should have, and are in there
    cut: bool = False  # whether punctuation is apart from the words already
    segmented: bool = False  # whether the words are written with their morpheme borders
    title: str = ""  # of its text
    speaker: str = ""
    time: tuple[int, int] | None = None  # its start and end, in milliseconds
