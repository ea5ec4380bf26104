"""Works out, from a table's stored results, where its study is smaller than the paper's."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from treegraft.jobs.detector import ScoreDetector, TrainDetector
from treegraft.jobs.rounds import FinishExperiment, finished_rounds
from treegraft.jobs.scoring import ScoreRound
from treegraft.jobs.training import LabelText, TrainMember
from treegraft.jobs.treebanks import CORPUS, PrepareTreebank
from treegraft.methods.self_training import member_count
from treegraft.settings import MemberSettings, System
from treegraft.store.recipe import Recipe
from treegraft.store.store import Store
from treegraft.study.experiments import UNIVERSAL
from treegraft.study.reports import universal
from treegraft.study.reports.layout_runs import experiments_of, table1_layout
from treegraft.study.reports.papers import Place, paper_study, paper_system, published_figures
from treegraft.study.reports.pivot import grouped
from treegraft.study.reports.requests import Entry
from treegraft.study.reports.table import Table
from treegraft.support.files import read_lines
from treegraft.systems import SYSTEMS

# The settings of a member for which less means a smaller model.
SIZES = ["lstm_layers", "attention_layers", "character_filters"]
SIZES += [name for name in MemberSettings.model_fields if name.endswith("_size")]


class Size(NamedTuple):
    """One quantity in our study and in the paper's."""

    what: str
    ours: int
    theirs: int | None  # None: ours is a sample of a treebank whose size the paper does not give


class Shortfalls:
    """Compares the size of a study's tables with the papers'."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._sentences = cache(self._count_sentences)

    def of(self, table: Table) -> list[str]:
        """Return a phrase for each quantity that is smaller, such as `rounds (4, not 8)`."""
        entries = [entry for entry in table.entries if not entry.gap]
        sizes = [size for entry in entries for size in self._of_entry(table.name, entry)]
        if table.name not in universal.TABLES:
            sizes = [*_languages_and_repeats(table.name, entries), *sizes]
        sizes.sort(key=lambda size: size.what in SIZES)  # the network's shape comes last
        smaller = (size for size in sizes if size.theirs is None or size.ours < size.theirs)
        return [_phrase(what, found) for what, found in grouped(smaller, lambda s: s.what).items()]

    def _of_entry(self, table: str, entry: Entry) -> Iterator[Size]:
        recipe = self.store.recipe(entry.ref, Recipe)
        if table == "table2" and entry.also:
            yield from self._of_treebank(table, entry.also, entry.conditions["language"])
        elif isinstance(recipe, PrepareTreebank):
            yield from self._of_treebank(table, entry.ref)
        elif isinstance(recipe, ScoreDetector):
            treebanks = self.store.recipe(recipe.detector, TrainDetector).train
            yield Size("languages", len(treebanks), len(paper_study("universal").languages))
            for _, ref in treebanks:
                yield from self._of_treebank(table, ref)
        elif isinstance(recipe, FinishExperiment):
            yield from self._of_experiment(table, entry, len(recipe.rounds))

    def _of_experiment(self, table: str, entry: Entry, limit: int) -> Iterator[Size]:
        """Compare an experiment with the paper's of the same system, or else with `multitask`."""
        conditions, (rounds, _) = entry.conditions, finished_rounds(self.store, entry.ref)
        if self.store.recipe(rounds[0].scores, ScoreRound).projection:  # in neither paper
            return
        system = conditions["system"] if conditions["system"] in SYSTEMS else "multitask"
        theirs = paper_system(system, conditions.get("swept", {}), table)
        first = self.store.recipe(rounds[0].team.members[0], TrainMember)
        if conditions["target"] == UNIVERSAL:
            yield Size("languages", len(first.train), len(paper_study("universal").languages))
            for data in first.train:
                yield from self._of_treebank(table, data.corpus)
        else:
            yield from self._of_treebank(table, first.train[0].corpus, conditions["source"])
        if conditions.get("kind") == "cross" and (system == conditions["system"] or limit > 1):
            yield Size("rounds", limit, theirs.rounds)
            for number, round_ in enumerate(rounds, 1):
                members = len(round_.team.members)
                yield Size("members in a round", members, member_count(theirs, number))
        for ref in dict.fromkeys(member for round_ in rounds for member in round_.team.members):
            yield from self._of_member(self.store.recipe(ref, TrainMember), theirs)

    def _of_member(self, member: TrainMember, theirs: System) -> Iterator[Size]:
        taught = [data.corpus for data in member.train if data.corpus.startswith(LabelText.rule)]
        if not theirs.text_sentences:  # which the paper itself varies in some tables
            for ref in taught:
                text = self.store.recipe(ref, LabelText).data.corpus
                yield Size(
                    "unlabeled sentences", self._sentences(text), paper_study().text.sentences
                )
        yield Size(
            "a student's epochs" if taught else "epochs", member.settings.epochs, theirs.epochs
        )
        unused = member.settings.idle() | theirs.idle()
        for name in SIZES:
            ours = getattr(member.settings, name)
            if ours and name not in unused:  # a part that is turned off is another model
                yield Size(name, ours, getattr(theirs, name))

    def _of_treebank(self, table: str, ref: str, language: str = "") -> Iterator[Size]:
        """Compare a training set with the paper's Table 2, or else with the whole treebank."""
        published = published_figures().get(Place("table2", language, "", "train_sentences"))
        recipe = self.store.recipe(ref, PrepareTreebank)
        if published and table not in universal.TABLES:
            yield Size("training sentences", self._sentences(ref), int(published[0]))
        elif recipe.skip or (recipe.sentences and recipe.sentences == self._sentences(ref)):
            yield Size("training sentences", self._sentences(ref), None)

    def _count_sentences(self, ref: str) -> int:
        return sum(line.startswith("1\t") for line in read_lines(self.store.path(ref, CORPUS)))


def _languages_and_repeats(table: str, entries: list[Entry]) -> Iterator[Size]:
    """Compare the targets and the repeats of a table of scores with the first paper's."""
    paper, repeats = paper_study(), [e.conditions.get("repeat") for e in entries]
    if not any(repeats):
        return
    yield Size("repeats", max(filter(None, repeats)), paper.repeats)
    layout = table1_layout(paper) if table == "table1" else paper.layouts.get(table)
    if layout:
        theirs = {experiment.target for experiment, _ in experiments_of(paper, layout)}
        yield Size("languages", len({e.conditions["target"] for e in entries}), len(theirs))


def _phrase(what: str, sizes: list[Size]) -> str:
    theirs = [size.theirs for size in sizes if size.theirs]
    whole = _span(theirs) if theirs else "whole treebanks"
    return f"{what} ({_span([size.ours for size in sizes])}, not {whole})"


def _span(numbers: list[int]) -> str:
    low, high = min(numbers), max(numbers)
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"
