"""Trained members, loaded from the store as a whole pipeline. This imports torch."""

from collections.abc import Iterable
from typing import Any

from treegraft.jobs.data import Data, EnsembleSpec
from treegraft.jobs.networks import annotator_of, ensemble_of
from treegraft.jobs.projected import translated_parser
from treegraft.jobs.rounds import finished_rounds
from treegraft.jobs.scoring import ScoreRound
from treegraft.model.folder import segmenter_of
from treegraft.model.pipeline import Pipeline
from treegraft.store.store import Store
from treegraft.support import home


def assemble(
    team: EnsembleSpec,
    reads: Iterable[Data],
    store: Store,
    detector: str | None = None,
    parse_on: str | None = None,
    **parts: Any,
) -> Pipeline:
    """Assemble a pipeline from trained members, with the vectors and statistics of `reads`.

    `parts` are the other fields of `Pipeline`, such as its components. The pipeline is fit to be
    saved, unless it is prepared to parse on the device `parse_on`.
    """
    ensemble = ensemble_of(team, store, parse_on or "cpu", "float32" if parse_on else None)
    return Pipeline(annotator_of(ensemble, reads, store, detector), **parts)


def final_pipeline(experiment: str, store: Store, **parts: Any) -> Pipeline:
    """Assemble the pipeline of a finished experiment's last round."""
    last = finished_rounds(store, experiment)[0][-1]
    scoring, team = store.recipe(last.scores, ScoreRound), last.team
    if scoring.projection:
        team, components = translated_parser(scoring.projection, store)
        parts["components"] = [*segmenter_of(home.WORLD), *components]
    return assemble(team, last.reads, store, scoring.detector, **parts)
