"""Join an experiment's last members, its vectors and any detector into one model folder."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from treegraft.files import atomic, write_lines
from treegraft.jobs.loading import final_annotator
from treegraft.jobs.rounds import finished_rounds, round_scores
from treegraft.papers.requests import Request
from treegraft.pipeline.folder import export_pipeline, load_segmenter
from treegraft.pipeline.pipeline import Pipeline
from treegraft.segment.words import Spelling
from treegraft.store.store import Store

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

sys.stderr = Path(snakemake.log[0]).open("w", encoding="utf-8")  # noqa: SIM115
request = Request.model_validate_json(snakemake.params.request)
store, entry = Store(request.store), request.entries[0]
rounds, stopped = finished_rounds(store, entry.ref)
pipeline = Pipeline(final_annotator(entry.ref, store), Spelling(language=request.language))
about = {"notice": request.notice, "round": len(rounds), "stopped": stopped}
about = entry.conditions | about | round_scores(store, rounds[-1])
with atomic(Path(snakemake.output[0])) as folder:
    if release := request.release:
        pipeline.temperature, pipeline.pool = release.temperature, release.coverage
        write_lines(folder / "README.md", release.card)
        if release.segmenter:
            pipeline.segmenter = load_segmenter(store.path(release.segmenter), "cpu")
    export_pipeline(pipeline, folder, about, half=bool(release))
