"""Join an experiment's last members, its vectors and any detector into one model folder."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from treegraft.files import atomic
from treegraft.model.parser import Parser
from treegraft.model.storage import export_parser, join_members, load_detector
from treegraft.study.results import Request, finished_rounds, round_scores
from treegraft.study.store import Store
from treegraft.vectors.table import Vectors

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

sys.stderr = Path(snakemake.log[0]).open("w")  # noqa: SIM115
request = Request.model_validate_json(snakemake.params.request)
store, entry = Store(request.store), request.entries[0]
rounds, stopped = finished_rounds(store, entry.ref)
last = rounds[-1]
members = [store.path(member) for member in last.team.members]
parser = Parser(
    join_members(members, last.team.weights, "cpu"),
    {language: Vectors.load(store.path(ref)) for language, ref in last.vectors.items()},
    load_detector(store.path(last.detector), "cpu") if last.detector else None,
)
about = {"notice": request.notice, "round": len(rounds), "stopped": stopped}
with atomic(Path(snakemake.output[0])) as folder:
    export_parser(parser, folder, entry.conditions | about | round_scores(store, last))
