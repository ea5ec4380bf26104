"""Trials: parsers that have not learnt from some of the user's trees, and are scored on those."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from treegraft.corpus.sentence import Sentence
from treegraft.evaluation.scores import judge, tag_accuracy, tally, total
from treegraft.evaluation.significance import Stratum, paired_bootstrap
from treegraft.jobs.rounds import Round
from treegraft.model.pipeline import Pipeline
from treegraft.store.recipe import parents

Tally = tuple[int, int, int]  # words, right heads, and right heads with the right relation
# Gives a round's parser, with any small parser from translations, as a user would run it.
Loader = Callable[[Round, str | None], Pipeline]


@dataclass(frozen=True)
class Trial:
    round_: Round  # of one member
    held_out: list[Sentence]
    small: str | None = None  # the small parser from translations, which has not seen them either

    def jobs(self) -> list[str]:
        return [*parents((self.round_.team, self.round_.reads)), *filter(None, [self.small])]


def all_but(held_out: Sequence[Sentence], trees: Sequence[Sentence]) -> list[Sentence]:
    """Return the trees that a trial may learn from: those with other words than the held-out."""
    unseen = set(map(Sentence.spaced_forms, held_out))
    return [tree for tree in trees if tree.spaced_forms() not in unseen]


@dataclass(frozen=True)
class Outcome:
    """How the trials parsed their held-out trees."""

    gold: list[Sentence]
    from_words: list[Sentence]
    from_tags: list[Sentence]  # given the trees' own UPOS too

    def tallies(self) -> list[Tally]:
        return tallies(self.gold, self.from_words)

    def scores(self) -> dict[str, Any]:
        """Return the pooled scores. `margin` is half the 95% bootstrap interval of the LAS."""
        each = self.tallies()
        bare, tagged = total(each), total(tallies(self.gold, self.from_tags))
        interval = paired_bootstrap(Stratum(each, [(words, 0, 0) for words, *_ in each]))["las"]
        return {
            "trees": len(self.gold),
            "uas": bare.uas,
            "las": bare.las,
            "margin": (interval["high"] - interval["low"]) / 2,
            "upos": tag_accuracy(self.gold, self.from_words),
            "tagged_uas": tagged.uas,
            "tagged_las": tagged.las,
        }


def tallies(gold: Sequence[Sentence], parsed: Sequence[Sentence]) -> list[Tally]:
    return [tally(verdicts) for *_, verdicts in judge(gold, parsed)]


def parse_held_out(trials: Sequence[Trial], load: Loader) -> Outcome:
    """Parse each trial's held-out trees from their words and any glosses."""
    found = Outcome([], [], [])
    for trial in trials:
        parser, trees = load(trial.round_, trial.small), trial.held_out
        found.gold.extend(trees)
        found.from_words.extend(parser.annotate(tree.words_only() for tree in trees))
        found.from_tags.extend(parser.annotate(t.words_only().with_tags(t.tags) for t in trees))
    return found
