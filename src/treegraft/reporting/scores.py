"""Attachment scores as the CoNLL 2018 scorer counts them, on gold words."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from unicodedata import normalize

from treegraft.corpus.conllu import Sentence, universal_relation
from treegraft.errors import InputError


@dataclass(frozen=True)
class Scores:
    """Percentages over all words, punctuation included, with relation subtypes ignored."""

    uas: float
    las: float
    words: int
    sentences: int


def attachment_scores(gold: Iterable[Sentence], predicted: Iterable[Sentence]) -> Scores:
    sentences = words = attached = labelled = 0
    for truth, guess in zip_longest(gold, predicted):
        _check_same_words(truth, guess)
        sentences += 1
        words += len(truth)
        for index, head in enumerate(truth.heads):
            if head == guess.heads[index]:
                attached += 1
                relations = truth.relations[index], guess.relations[index]
                labelled += universal_relation(relations[0]) == universal_relation(relations[1])
    if not words:
        raise InputError("there are no sentences to score")
    return Scores(100 * attached / words, 100 * labelled / words, words, sentences)


def union(sets: Collection[Mapping[str, float]]) -> dict[str, float]:
    """`uas` and `las` over all the words of several sets."""
    words = sum(scores["words"] for scores in sets)
    return {
        metric: sum(scores[metric] * scores["words"] for scores in sets) / words
        for metric in ("uas", "las")
    }


def _check_same_words(truth: Sentence | None, guess: Sentence | None) -> None:
    if truth is None or guess is None:
        extra = truth or guess
        assert extra is not None
        ended = "gold trees" if truth is None else "predictions"
        raise InputError(f"{extra.place()}: the {ended} end before this sentence")
    for index, (form, other) in enumerate(zip(truth.forms, guess.forms, strict=False)):
        if form != other and normalize("NFC", form) != normalize("NFC", other):
            raise InputError(
                f"{guess.place(index)}: found {other!r} where {truth.place(index)} has {form!r}; "
                "both files must hold the same words"
            )
    if len(truth) != len(guess):
        raise InputError(
            f"{guess.place()}: this sentence has {len(guess)} words, "
            f"but the one at {truth.place()} has {len(truth)}"
        )
