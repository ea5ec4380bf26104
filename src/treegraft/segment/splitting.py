"""Cutting a paragraph into sentences by rule, in any script that puts spaces between words.

Where the evidence is weak nothing is cut: two sentences on one line harm a parser less than
half a sentence does.
"""

import re
from collections.abc import Iterator
from functools import cache
from unicodedata import category, name

# With the ellipsis, the single and double danda, and the Arabic question mark and full stop.
STOPS = ".!?\u2026\u0964\u0965\u061f\u06d4"
# Each of these opens a quotation in one language and closes it in another.
QUOTES = "\"'«»“”„\u2018\u2019\u201a\u2039\u203a"
OPENING = QUOTES + "([¿¡"
ENDING = rf"[{STOPS}]+(?: »(?!\w)|[{QUOTES})\]\u200e\u200f])*"
# A danda is never anything but an ending, so it needs no space after it.
BOUNDARY = re.compile(rf"{ENDING}(?: |(?<=[\u0964\u0965])(?=\w))")
BRACKETS = re.compile(r"\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]")
DOTTED = re.compile(r"(?:[^\W\d]{1,3}\.-?)+[^\W\d]{1,2}|[\u0900-\u0963]+\.[\u0900-\u0963.]+")
ORDINAL = re.compile(r"(?:\d+[-\u2013/.])*\d{1,3}|[IVX]+")
CONSONANTS = set("bcdfghjklmnpqrstvwxzбвгджзклмнпрстфхцчшщ")  # noqa: RUF001

# fmt: off
# Languages that write "3." for "third".
ORDINAL_LANGUAGES = {
    "bs", "cs", "da", "de", "et", "eu", "fi", "fo", "hr", "hu", "is", "ltg", "lv", "nb", "nn",
    "no", "pl", "se", "sk", "sl", "sr", "tr",
}
# Abbreviations that many languages share, in lower case.
BEFORE_NAMES = {
    "dr", "mr", "mrs", "ms", "prof", "st", "ste", "sv", "mt", "lt", "cf", "vs", "dott", "sig",
    "акад", "ген", "им", "проф", "св", "ул", "डॉ", "प्रो", "पं",
}
BEFORE_NUMBERS = {
    "al", "approx", "art", "ca", "cap", "ch", "fig", "no", "nr", "núm", "op", "pag", "pp", "vol",
    "ок", "рис", "стр",
}
# fmt: on


def split_sentences(paragraph: str, language: str | None = None) -> Iterator[str]:
    """All of the paragraph's text, with single spaces. `language` is a code such as "de"."""
    text = " ".join(paragraph.split())
    words = set(text.split(" "))
    bracketed = {at for match in BRACKETS.finditer(text) for at in range(*match.span())}
    start = 0
    for match in BOUNDARY.finditer(text):
        if match.end() - 1 in bracketed:
            continue
        before = text[text.rfind(" ", 0, match.start()) + 1 : match.start()].lstrip(OPENING)
        after = text[match.end() : match.end() + 40]
        if not can_start(after):
            continue
        if match[0].startswith(("..", "\u2026")) and not after[0].isupper():
            continue
        if match[0] in (". ", ".] ") and _goes_on(before, after, words, language):
            continue
        yield text[start : match.end()].rstrip()
        start = match.end()
    if text:
        yield text[start:]


def can_start(text: str) -> bool:
    """Whether a sentence can begin like this: not in lower case, nor with a comma or the like."""
    first = text.lstrip(OPENING + " -\u2013\u2014")[:1]
    return bool(first) and not first.islower() and first not in STOPS + ",;:)]\u060c"


def has_ending(text: str) -> bool:
    return re.search(ENDING + "$", text[-10:]) is not None


def _goes_on(before: str, after: str, words: set[str], language: str | None) -> bool:
    """Whether the full stop between a word and the text after it is inside a sentence."""
    before = re.split(r"\(|['\u2019](?=\w\w)", before)[-1]  # as in the Italian "dell'art."
    if before.lower() in BEFORE_NAMES or (before.lower() in BEFORE_NUMBERS and after[0].isdigit()):
        return True
    has_ordinals = language is None or language in ORDINAL_LANGUAGES
    in_doubt = (
        _is_initial(before)
        or before in _abbreviations(language)
        or DOTTED.fullmatch(before)
        or (before[1:].islower() and CONSONANTS.issuperset(before.lower()))
        or (has_ordinals and ORDINAL.fullmatch(before))
    )
    return bool(in_doubt) and not _opens_with_function_word(after, words)


def _is_initial(word: str) -> bool:
    # One Hangul character is a whole syllable, and often a whole word.
    return len(word) == 1 and category(word)[0] == "L" and not name(word, "").startswith("HANGUL")


def _opens_with_function_word(text: str, words: set[str]) -> bool:
    """A short capitalised word that is no part of a name, and is in lower case among `words`."""
    first, _, rest = text.partition(" ")
    return len(first) <= 3 and first.istitle() and first.lower() in words and rest[:1].islower()


@cache
def _abbreviations(language: str | None) -> frozenset[str]:
    """Moses's non-breaking prefixes; the English ones for a language that it lacks."""
    import sacremoses  # slow to load

    prefixes = sacremoses.NonbreakingPrefixes().words(language or "en")
    return frozenset(word for word in prefixes if "#" not in word and not word.isdigit())
