"""Join an experiment's last members, its vectors and any detector into one model folder."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from treegraft.corpus.words import Spelling
from treegraft.files import atomic
from treegraft.jobs.loading import final_parser
from treegraft.model.storage import export_parser
from treegraft.study.results import Request, finished_rounds, round_scores
from treegraft.study.store import Store

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

sys.stderr = Path(snakemake.log[0]).open("w")  # noqa: SIM115
request = Request.model_validate_json(snakemake.params.request)
store, entry = Store(request.store), request.entries[0]
rounds, stopped = finished_rounds(store, entry.ref)
parser = final_parser(entry.ref, store)
parser.spelling = Spelling(language=None if parser.detector else entry.conditions["target"])
about = {"notice": request.notice, "round": len(rounds), "stopped": stopped}
with atomic(Path(snakemake.output[0])) as folder:
    export_parser(parser, folder, entry.conditions | about | round_scores(store, rounds[-1]))
