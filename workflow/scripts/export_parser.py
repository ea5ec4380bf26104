"""Join an experiment's last members, its vectors and any detector into one model folder."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from treegraft.corpus.words import Spelling
from treegraft.files import atomic
from treegraft.jobs.loading import ensemble_of, parser_of
from treegraft.model.storage import export_parser
from treegraft.study.recipes import ScoreRound
from treegraft.study.results import Request, finished_rounds, round_scores
from treegraft.study.store import Store

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

sys.stderr = Path(snakemake.log[0]).open("w")  # noqa: SIM115
request = Request.model_validate_json(snakemake.params.request)
store, entry = Store(request.store), request.entries[0]
rounds, stopped = finished_rounds(store, entry.ref)
last = rounds[-1]
scoring = store.recipe(last.scores, ScoreRound)
ensemble = ensemble_of(last.team, store, "cpu")
parser = parser_of(ensemble, scoring.tests.values(), store, scoring.detector)
parser.spelling = Spelling(language=None if scoring.detector else entry.conditions["target"])
about = {"notice": request.notice, "round": len(rounds), "stopped": stopped}
with atomic(Path(snakemake.output[0])) as folder:
    export_parser(parser, folder, entry.conditions | about | round_scores(store, last))
