"""From a table's or figure's layout to its experiments."""

from collections.abc import Callable, Iterator
from itertools import product

from treegraft.study.config import Study, treebank_name
from treegraft.study.data import DataPlanner
from treegraft.study.differences import differences, other_treebanks
from treegraft.study.experiments import Experiment, ExperimentPlanner
from treegraft.study.layouts import RIGHT_ARC, Layout, Series
from treegraft.study.results import Entry

TABLE1 = Layout(
    title="Monolingual and cross-lingual scores",
    rows=("target",),
    columns=("kind", "system"),
    average=True,
)


def _pairs(
    study: Study, layout: Layout, series: Series
) -> list[tuple[tuple[str, ...], str | None]]:
    """Sources and a target, or a language alone for a monolingual run."""
    given = series.pairs or layout.pairs or {}
    by_source: dict[tuple[str, ...], tuple[str, ...]] = {
        (code,): targets for code, targets in given.items()
    }
    return [
        ((target,), None) if series.monolingual or sources == (target,) else (sources, target)
        for sources, targets in (by_source or {study.source: study.targets}).items()
        for target in targets
    ]


def entries_of(name: str, data: DataPlanner, run: Callable[[Experiment], Entry]) -> Iterator[Entry]:
    """`run` plans an experiment and gives its entry."""
    layout = data.study.layouts[name]
    repeats = range(1, (layout.repeats or data.study.repeats) + 1)
    for series in layout.experiments:
        pairs = dict.fromkeys(_pairs(data.study, layout, series))
        for (sources, target), (value, changes) in product(pairs, layout.changes(series).items()):
            for repeat in repeats:
                system, swept = series.system or layout.system, tuple(changes.items())
                experiment = Experiment(system, sources, target, repeat, swept, layout.scored_on)
                own = {"label": layout.label_of(series), "value": value}
                yield from shown(experiment, name, data, run, len(repeats), own)


def shown(
    experiment: Experiment,
    exhibit: str,
    data: DataPlanner,
    run: Callable[[Experiment], Entry],
    repeats: int,
    own: dict[str, object],
) -> Iterator[Entry]:
    """An experiment's entry; or one for each test set, if it has no data or needs no training."""
    conditions = own | {key: getattr(experiment, key) for key in ("system", "source", "target")}
    conditions["kind"] = "cross" if experiment.transfer else "mono"
    codes = experiment.sources + experiment.targets
    if lacking := next(filter(None, map(data.corpora.sources.lacking, codes)), None):
        for treebank in data.study.languages[experiment.target].treebanks:
            yield Entry(conditions=conditions | {"treebank": treebank_name(treebank)}, gap=lacking)
        return
    planner = ExperimentPlanner(experiment, data)
    conditions |= {"repeat": experiment.repeat, "unscored_tags": planner.unscored_tags()}
    if experiment.system != RIGHT_ARC:
        ref, found = run(experiment).ref, differences(planner, repeats, exhibit)
        yield Entry(ref=ref, conditions=conditions, differences=found)
    elif experiment.repeat == 1:
        for name, (corpus, _) in planner.tests().items():
            yield Entry(ref=corpus, conditions=conditions | {"treebank": name})


def counted(data: DataPlanner) -> Iterator[Entry]:
    """Table 2: each test set of Table 1, and the training sets that it uses."""
    study, corpora = data.study, data.corpora
    trained = {*study.monolingual, *(study.source if study.targets else ())}
    for code, language in study.languages.items():
        if language.treebanks and (code in trained or code in study.targets):
            family = study.languages[study.language_of(code)].family
            yield Entry(
                ref=corpora.treebank(code, "test"),
                also=corpora.treebank(code, "train") if code in trained else None,
                conditions={"language": code, "family": family, "treebank": language.name},
                differences=tuple(other_treebanks(study, [code], [code])),
            )
