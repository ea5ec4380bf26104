"""The schema of a table or figure: a list of experiments and a layout."""

from collections.abc import Mapping
from functools import cache
from itertools import combinations
from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from treegraft.settings import Changes, System, with_dropouts
from treegraft.study.yaml_files import read_yaml
from treegraft.support.errors import suggest
from treegraft.support.home import HOME
from treegraft.support.record import Code, Name, OneOrMore, Record, Several

RIGHT_ARC = "right-arc"  # stands for a system, but is not trained
Condition = Literal["label", "system", "kind", "source", "target", "treebank", "round", "value"]
Pairs = dict[Code, OneOrMore[Code]]


class Series(Record):
    """Experiments that share a label in a table or figure."""

    label: str | None = None
    """The name that the table or figure shows. Default: the system's name."""
    system: Name | None = None
    """The system to run. Default: the table's `system`."""
    pairs: Pairs | None = None
    """Each source's targets. Default: the table's `pairs`."""
    monolingual: bool = False
    """Train on each target's own treebank."""
    set: Changes = Field(default_factory=dict)
    """Changes to the system's settings, on top of the table's `set`."""
    vary: str | None = None
    """The name of a setting that runs through the table's `values`."""


class Layout(Record):
    """A table or figure: a list of experiments, and how their scores are laid out.

    `config/papers/layouts.yaml` defines `table3` to `table8` and `figure2` to `figure5`. Name one
    of those to get it, and give any key to replace that key. Any other name starts from the
    defaults.
    """

    title: str = ""
    """The title."""
    note: str = ""
    """A note below the table."""
    experiments: OneOrMore[Series] = (Series(),)
    """The list of experiments. Default: one, with the table's `system`, `pairs` and `set`."""
    system: Name = "multitask"
    """The system to run, or `right-arc`, a baseline that attaches each word to the one before
    it."""
    pairs: Pairs | None = None
    """Each source's targets, as in `{en: [de, fr]}`. A source as its own target is monolingual, and
    `en+fr` is both languages as one source. Default: the study's `source` and `targets`."""
    set: Changes = Field(default_factory=dict)
    """Changes to the system's settings. They win over `round_overrides`."""
    values: Several[int | float | str] = ()
    """The values of the setting that an experiment's `vary` names."""
    repeats: PositiveInt | None = None
    """How often each experiment runs. Default: the study's `repeats`."""
    scored_on: Literal["test", "dev"] = "test"
    """Score on the targets' `test` sets, or on their whole `dev` sets."""
    rounds: Literal["last", "first_and_last", "all"] = "last"
    """The rounds to show: `last`, `first_and_last` or `all`. With `all`, a run that stopped early
    keeps its last score."""
    gain: bool = False
    """Show each score's gain over round 1."""
    rows: OneOrMore[Condition] = ("label",)
    """What tells the rows apart: any of `label`, `system`, `kind` (monolingual or cross-lingual),
    `source`, `target`, `treebank`, `round` and `value`. Sources and targets that are in neither
    `rows` nor `columns` are averaged. In a figure, the last entry is the x axis and the others name
    the lines."""
    columns: Several[Condition] = ()
    """What tells the columns apart, chosen as for `rows`. In a figure, each column is a panel."""
    metrics: OneOrMore[Literal["uas", "las", "untagged_uas", "untagged_las", "upos"]] = (
        "uas",
        "las",
    )
    """The scores to show: `uas` and `las`, and for a system that tags, `upos` and the scores
    without gold tags, `untagged_uas` and `untagged_las`."""
    average: bool = False
    """Add a row of means, `AVG`."""
    baseline: str | None = None
    """The label of the experiment against which all others are tested for significance."""
    intervals: bool = False
    """Give each score its 95% interval, and in the TSV file each difference from the baseline
    too."""
    uncertainty: Literal["sentences", "seeds"] = "sentences"
    """What tests and intervals allow for: the choice of test `sentences`, or the `seeds` of the
    repeats."""
    correction: Literal["none", "holm", "fdr"] = "none"
    """The correction for the number of tests in the table: `none`, `holm`, or `fdr` for Benjamini
    and Hochberg's."""
    subset_test: bool = False
    """Also run Sun, Li and Zhao's own significance test, as their Table 4 does."""
    x_label: str | None = None
    """The label of a figure's x axis."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        shown = self.rows + self.columns
        if len(set(shown)) < len(shown):
            raise ValueError("rows and columns name a condition twice")
        labels = list(map(self.label_of, self.experiments))
        if self.baseline is not None and self.baseline not in labels:
            raise ValueError(f"baseline: no experiment has the label '{self.baseline}'")
        if self.correction != "none" and self.baseline is None:
            raise ValueError("correction: nothing is tested without a `baseline`")
        if (self.rounds != "last") != ("round" in shown):
            raise ValueError("put `round` in rows or columns exactly when `rounds` is not `last`")
        by_system = "system" in shown and not any(series.label for series in self.experiments)
        if len(set(labels)) > 1 and "label" not in shown and not by_system:
            raise ValueError("put `label` in rows or columns, or the experiments are averaged")
        for one, other in combinations(self.experiments, 2):
            label = self.label_of(one)
            if label == self.label_of(other) and one.pairs == other.pairs:
                raise ValueError(f"two experiments have the label '{label}'; give each its own")
        if any(series.vary for series in self.experiments) != bool(self.values):
            raise ValueError("`values` and an experiment's `vary` go together")
        if self.values and "value" not in shown:
            raise ValueError("put `value` in rows or columns, or the values are averaged")
        for series in self.experiments:
            for changes in self.changes(series).values():
                System.checked({"transformer": "any"} | changes, self.label_of(series))
        return self

    def label_of(self, series: Series) -> str:
        return series.label or series.system or self.system

    def changes(self, series: Series) -> dict[int | float | str | None, dict[str, Any]]:
        """A series' changes to its system's settings, for each value that it varies."""
        fixed = self.set | series.set
        if not series.vary:
            return {None: fixed}
        return {value: fixed | with_dropouts({series.vary: value}) for value in self.values}


@cache
def _built_in() -> dict[str, Any]:
    return read_yaml(HOME / "config/papers/layouts.yaml")


def over_built_in(section: str, given: Any) -> Any:
    """Merge a config's tables or figures over the built-in layouts of the same names.

    A name alone stands for the paper's layout, and each key that is given replaces the paper's.
    """
    names = [given] if isinstance(given, str) else given or []
    layouts = dict.fromkeys(map(str, names)) if isinstance(names, list) else given
    if not isinstance(layouts, Mapping):
        return layouts
    known, result = _built_in()[section], {}
    for name, entry in layouts.items():
        if not entry and name not in known:
            raise ValueError(
                f"'{name}' is not built in; define its experiments, or {suggest(str(name), known)}"
            )
        changes = entry or {}
        result[name] = {**known.get(name, {}), **changes} if isinstance(changes, Mapping) else entry
    return result
