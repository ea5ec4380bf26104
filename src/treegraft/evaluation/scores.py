"""Attachment scores as the CoNLL 2018 scorer counts them, on gold words."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from statistics import fmean
from typing import NamedTuple
from unicodedata import normalize

from treegraft.corpus.conllu import MISSING, ROOT, XPOS, universal_relation
from treegraft.corpus.enhanced import Arc
from treegraft.corpus.sentence import Sentence
from treegraft.support.errors import InputError

UNTAGGED = ("untagged_uas", "untagged_las")  # from words alone, with the parser's own tags
METRICS = ("uas", "las", *UNTAGGED, "upos")


@dataclass(frozen=True)
class Scores:
    """Percentages over the scored words, with relation subtypes ignored."""

    uas: float
    las: float
    words: int
    sentences: int


class Verdict(NamedTuple):
    """Whether one word's predicted head and relation are right."""

    position: int  # from 0
    attached: bool
    labelled: bool  # and attached


def judge_arc(gold: Arc, predicted: Arc, whole_labels: bool = False) -> tuple[bool, bool]:
    """Return whether an arc has the right head, and whether it has the right relation too.

    Subtypes are ignored, unless `whole_labels`. If the gold relation is `_`, any is right.
    """
    right, given = gold[1], predicted[1]
    if not whole_labels or right.lower() == ROOT:
        right, given = universal_relation(right), universal_relation(given)
    attached = gold[0] == predicted[0]
    return attached, attached and right in (given, MISSING)


def judge_tree(
    gold_heads: Sequence[int | None],
    gold_relations: Sequence[str],
    heads: Sequence[int | None],
    relations: Sequence[str],
) -> list[Verdict]:
    """Return a verdict on each word that has a gold head."""
    gold, predicted = (
        zip(gold_heads, gold_relations, strict=True),
        zip(heads, relations, strict=True),
    )
    return [
        Verdict(position, *judge_arc(right, given))
        for position, (right, given) in enumerate(zip(gold, predicted, strict=True))
        if right[0] is not None
    ]


def judge(
    gold: Iterable[Sentence], predicted: Iterable[Sentence], unscored: Collection[str] = ()
) -> Iterator[tuple[Sentence, Sentence, list[Verdict]]]:
    """Yield each gold tree, its prediction, and a `Verdict` for each scored word.

    Words with an `unscored` gold UPOS or XPOS are skipped. In a partly annotated tree, only the
    words with a head count.
    """
    for truth, guess in zip_longest(gold, predicted):
        _check_same_words(truth, guess)
        verdicts = judge_tree(truth.heads, truth.relations, guess.heads, guess.relations)
        if unscored:
            tags = list(zip(truth.tags, truth.column(XPOS), strict=True))
            verdicts = [v for v in verdicts if set(tags[v.position]).isdisjoint(unscored)]
        yield truth, guess, verdicts


def tally(verdicts: Collection[Verdict]) -> tuple[int, int, int]:
    """Count the words, those with the right head, and those with the right relation too."""
    return len(verdicts), sum(v.attached for v in verdicts), sum(v.labelled for v in verdicts)


def total(tallies: Collection[tuple[int, int, int]]) -> Scores:
    """Sum the sentences' tallies into UAS and LAS."""
    words, attached, labelled = map(sum, zip((0, 0, 0), *tallies, strict=True))
    if not words:
        raise InputError(f"there are no {'words' if tallies else 'sentences'} to score")
    return Scores(100 * attached / words, 100 * labelled / words, words, len(tallies))


def attachment_scores(
    gold: Iterable[Sentence], predicted: Iterable[Sentence], unscored: Collection[str] = ()
) -> Scores:
    return total([tally(verdicts) for *_, verdicts in judge(gold, predicted, unscored)])


def right_arcs(sentence: Sentence) -> Sentence:
    """Attach each word to the one before it, which is the baseline of the paper's section 5.2."""
    return sentence.with_tree(range(len(sentence)), ["dep"] * len(sentence))


def union(sets: Collection[Mapping[str, float]]) -> dict[str, float]:
    """Average the scores of several sets, weighted by words, for the `METRICS` that all have."""
    words = sum(scores["words"] for scores in sets)
    return {
        metric: sum(scores[metric] * scores["words"] for scores in sets) / words
        for metric in METRICS
        if sets and all(metric in scores for scores in sets)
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


def tag_accuracy(gold: Iterable[Sentence], parsed: Iterable[Sentence]) -> float:
    """Return the percentage of right UPOS tags, among the words that have a gold one."""
    tags = ([tag for sentence in side for tag in sentence.tags] for side in (gold, parsed))
    right = [tag == guess for tag, guess in zip(*tags, strict=True) if tag != MISSING]
    return 100 * fmean(right or [0])
