"""`python -m treegraft.study.reports.export REQUEST FOLDER` exports an experiment's parser."""

import sys
from pathlib import Path

from treegraft.jobs.loading import final_pipeline
from treegraft.jobs.rounds import finished_rounds, round_scores
from treegraft.model.card import Card, code_spans
from treegraft.model.components.segmenter import TrainedSegmenter
from treegraft.model.folder import export_pipeline
from treegraft.segmentation.words import Spelling
from treegraft.store.store import Store
from treegraft.study.reports.requests import Request
from treegraft.support.errors import exit_on_error
from treegraft.support.files import atomic
from treegraft.support.markup import escaped
from treegraft.support.memory import collect_rarely


def export_parser(request: Request, output: Path) -> None:
    """Join an experiment's last members, its vectors and any detector into one model folder."""
    store, entry = Store(request.store), request.entries[0]
    rounds, stopped = finished_rounds(store, entry.ref)
    pipeline = final_pipeline(entry.ref, store, spelling=Spelling(language=request.language))
    about = {"notice": request.notice, "round": len(rounds), "stopped": stopped}
    about = entry.conditions | about | round_scores(store, rounds[-1])
    conditions = "; ".join(f"{key} {value}" for key, value in entry.conditions.items())
    card = Card(
        data=(f"Trained in a study: {code_spans(conditions)}. The data keeps its licences.",),
        scores=("`parser.json` has its scores, under `about`.",),
        limits=(escaped(request.notice),) if request.notice else (),
    )
    if release := request.release:
        card, pipeline.temperature, pipeline.pool = (
            release.card,
            release.temperature,
            release.coverage,
        )
        if release.segmenter:
            pipeline.components = [TrainedSegmenter.load(store.path(release.segmenter), "cpu")]
    with atomic(output) as folder:
        export_pipeline(pipeline, folder, about, card, half=bool(release))


if __name__ == "__main__":
    collect_rarely()
    with exit_on_error():
        export_parser(Request.model_validate_json(sys.argv[1]), Path(sys.argv[2]))
