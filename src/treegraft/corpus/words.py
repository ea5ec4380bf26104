"""Cutting a sentence into words by rule, in any script that puts spaces between them."""

from collections.abc import Iterator
from functools import cache

import regex

from treegraft.corpus.conllu import MISSING, Sentence, parse_lines

APOSTROPHE = "['\u2019]"
OPENING_QUOTE = regex.compile(r"(?<!\w)['\u2018\u2019\u201a]\w")
# Where an apostrophe is a border between two words. In all other languages it is part of one.
_ELISION = rf"\b(?:[^\W\d]|qu|\w+qu|un|quest|quell|[ad]?all|[dn]ell|sull){APOSTROPHE}(?=\w)"
CLITICS = {
    "en": rf"\w+?(?=n{APOSTROPHE}t\b|{APOSTROPHE}(?:s|d|m|ll|re|ve)\b)"
    rf"|(?<=\w){APOSTROPHE}(?:s|d|m|ll|re|ve)\b",
    **dict.fromkeys(("ca", "fr", "it", "oc"), _ELISION),
}


@cache
def _pattern(language: str | None, word_characters: str, quotes: bool) -> regex.Pattern[str]:
    """Unless the sentence `quotes`, an apostrophe after a word is its last letter."""
    # This \w takes in combining marks and the two zero-width joiners.
    letter = rf"[\w\u00ad{regex.escape(word_characters)}]"
    inside = rf"(?:{APOSTROPHE}|[-\u2010\u05f3\u05f4\u00b7]|(?<=\d)[.,:/](?=\d))"
    last = "" if quotes or language in CLITICS else f"{APOSTROPHE}?"
    kinds = [
        r"(?:https?://|www\.)\S*[\w/]",
        r"(?<![\w.+-])[\w.+-]+@\w+(?:[.-]\w+)+",
        CLITICS.get(language or ""),
        r"(?:[^\W\d]\.){2,}(?!\w)",
        rf"{letter}+(?:{inside}{letter}+)*{last}",
        r"[.!?]+|-+",
        r"\S[\p{M}\p{Emoji_Modifier}]*(?:\u200d\S\p{M}*)*",
    ]
    return regex.compile("|".join(filter(None, kinds)), regex.IGNORECASE)


def tokenise(text: str, language: str | None = None, word_characters: str = "") -> Sentence:
    """One sentence with single spaces, as CoNLL-U without tags or tree."""

    pattern = _pattern(language, word_characters, bool(OPENING_QUOTE.search(text)))

    def lines() -> Iterator[str]:
        yield f"# text = {text}"
        for number, word in enumerate(pattern.finditer(text), 1):
            glued = text[word.end() : word.end() + 1].strip()
            misc = "SpaceAfter=No" if glued else MISSING
            yield "\t".join([str(number), word[0], *[MISSING] * 7, misc])

    return next(parse_lines(lines(), "text"))
