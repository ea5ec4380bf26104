"""Whether a model has seen a language, by its code or by how the encoder spells its text."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

import regex

from treegraft.corpus.glosses import glosses_in
from treegraft.corpus.sentence import Sentence
from treegraft.support.record import Record

if TYPE_CHECKING:
    from treegraft.model.nn.transformer.tokeniser import Tokeniser

COMMONEST = 100  # words; a text in which fewer recur is too short to judge
# docs/graft.md has the shares that these lie between.
FEWEST_WHOLE, MOST_UNKNOWN = 0.5, 0.05
# A tokeniser learns no word starts in these scripts, so it splits even the commonest words.
HAN_OR_KANA = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
# docs/world.md has the scores behind these.
IN_POOL = "Expect about seven words in ten to get the right head and label."
ENCODER_ONLY = "Expect about half the words or more to get the right head and label."
UNSEEN = (
    "Expect about four words in ten to get the right head and label, or one to three if it has no "
    "well-known relative; then even the arcs that the model is sure of are often wrong. "
    "Correcting 50 sentences helps most: see `treegraft suggest`."
)
GLOSSED = (
    "Most words have glosses, which this model reads. Even in a language that is new to it, expect "
    "about four words in ten to get the right head and label."
)


class Coverage(Record):
    """The codes of the languages that a model has seen."""

    treebanks: tuple[str, ...]
    encoder: tuple[str, ...] = ()


class Familiarity(NamedTuple):
    whole: float  # the share of the commonest words that are one subword
    unknown: float  # the share of all words that have a character without a subword

    @property
    def seen(self) -> bool:
        return self.whole >= FEWEST_WHOLE and self.unknown <= MOST_UNKNOWN

    def __str__(self) -> str:
        facts = (
            f"it knows {self.whole:.0%} of the commonest words whole, "
            f"and cannot spell {self.unknown:.0%} of all words"
        )
        if self.seen:
            return f"The encoder seems to have seen this language: {facts}."
        return (
            f"The encoder seems never to have seen this language: {facts}. From text alone, most "
            "arcs will be wrong. What helps most is to correct 50 sentences or more: see "
            "`treegraft suggest` and --annotated. A related language as --also may help too."
        )


def familiarity(sentences: Iterable[Sentence], tokeniser: "Tokeniser") -> Familiarity:
    """Measure how well the tokeniser's vocabulary covers the words of these sentences."""
    if not (counts := _word_counts(sentences)):
        return Familiarity(0, 0)
    unknown = {word: tokeniser.unknown in tokeniser.subwords(word) for word in counts}
    whole = [
        not unknown[word] and (len(tokeniser.subwords(word)) == 1 or bool(HAN_OR_KANA.match(word)))
        for word in (_recurring(counts) or list(counts))[:COMMONEST]
    ]
    return Familiarity(fmean(whole), fmean(unknown.values(), counts.values()))


def _word_counts(sentences: Iterable[Sentence]) -> dict[str, int]:
    """Count the words, and list the commonest first.

    Capitalised words are left out unless there are no others, since every language has strange
    names.
    """
    forms = (normalize("NFC", form) for sentence in sentences for form in sentence.forms)
    counts = Counter(form for form in forms if any(map(str.isalpha, form))).most_common()
    return {word: n for word, n in counts if not word[0].isupper()} or dict(counts)


def _recurring(counts: Mapping[str, int]) -> list[str]:
    """Return the words that occur more than once. The others are mostly rare in any language."""
    return [word for word, count in counts.items() if count > 1]


def is_glossed(sentences: Iterable[Sentence]) -> bool:
    """Return whether more than half of the words have a gloss."""
    return fmean([bool(gloss) for each in sentences for gloss in glosses_in(each)] or [0]) > 0.5


def expectation(
    language: str | None,
    coverage: Coverage,
    sentences: Sequence[Sentence],
    tokeniser: "Tokeniser",
) -> str:
    """Return a message that tells the user what accuracy to expect for this language."""
    from treegraft.catalogue.codes import is_assigned, standard_code  # slow to load

    code = standard_code(language) if language else None
    if code in set(map(standard_code, coverage.treebanks)):
        return f"This model learnt from a treebank of '{language}'. {IN_POOL}"
    if code in set(map(standard_code, coverage.encoder)):
        return (
            f"This model has no treebank of '{language}', but its encoder knows it. {ENCODER_ONLY}"
        )
    if code and coverage.encoder and is_assigned(code):
        return f"Neither this model nor its encoder has seen '{language}'. {UNSEEN}"
    if len(_recurring(_word_counts(sentences))) < COMMONEST:
        return (
            "To learn what accuracy to expect, give the language's code as --language. In a "
            "language that is new to this model, most arcs will be wrong."
        )
    is_seen = familiarity(sentences, tokeniser).seen
    seems, outlook = ("seems", ENCODER_ONLY) if is_seen else ("seems never", UNSEEN)
    return (
        f"The encoder {seems} to have seen this language. To learn whether the model had a "
        f"treebank of it, give its code as --language. If not: {outlook[0].lower()}{outlook[1:]}"
    )
