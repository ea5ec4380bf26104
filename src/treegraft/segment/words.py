"""Cutting a sentence into words by rule, in any script that puts spaces between them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import NamedTuple

import regex

from treegraft.corpus.conllu import MAX_WORDS, MISSING, Sentence, parse_lines
from treegraft.errors import InputError
from treegraft.record import Record

APOSTROPHE = "['\u2019]"
OPENING_QUOTE = regex.compile(r"(?<!\w)['\u2018\u2019\u201a]\w")
# Where an apostrophe is a border between two words. In all other languages it is part of one.
_ELISION = rf"\b(?:[^\W\d]|qu|\w+qu|un|quest|quell|[ad]?all|[dn]ell|sull){APOSTROPHE}(?=\w)"
CLITICS = {
    "en": rf"\w+?(?=n{APOSTROPHE}t\b|{APOSTROPHE}(?:s|d|m|ll|re|ve)\b)"
    rf"|(?<=\w){APOSTROPHE}(?:s|d|m|ll|re|ve)\b",
    **dict.fromkeys(("ca", "fr", "it", "oc"), _ELISION),
}


class Spelling(Record):
    """What is known of how a language is written."""

    language: str | None = None
    word_characters: str = ""  # beside letters, digits and marks


class Word(NamedTuple):
    form: str
    space_after: bool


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


def split_words(text: str, spelling: Spelling) -> Iterator[Word]:
    """Of one sentence in NFC."""
    quotes = bool(OPENING_QUOTE.search(text))
    for word in _pattern(spelling.language, spelling.word_characters, quotes).finditer(text):
        yield Word(word[0], not text[word.end() : word.end() + 1].strip())


def sentence_of(words: Iterable[Word], name: object, file: str = "text", line: int = 1) -> Sentence:
    """CoNLL-U without tags or tree. `name` is its `sent_id`."""
    words = list(islice(words, MAX_WORDS + 1))
    if len(words) > MAX_WORDS:
        raise InputError(
            f"{file}:{line}: this sentence is over the limit of {MAX_WORDS:,} words; split it"
        )
    text = "".join(word.form + " " * word.space_after for word in words).rstrip(" ")
    rows = (
        "\t".join([str(n), form, *[MISSING] * 7, MISSING if space_after else "SpaceAfter=No"])
        for n, (form, space_after) in enumerate(words, 1)
    )
    sentence = next(parse_lines([f"# sent_id = {name}", f"# text = {text}", *rows], file))
    return replace(sentence, first_line=line, one_line=True)
