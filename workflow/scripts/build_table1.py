"""Write Table 1, for programs and for a terminal."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from treegraft.files import write_lines
from treegraft.reporting.tables import table1, table1_as_text, write_tsv
from treegraft.study.results import Request

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

sys.stderr = Path(snakemake.log[0]).open("w")  # noqa: SIM115
request = Request.model_validate_json(snakemake.params.request)
scores = pd.DataFrame(request.score_rows())  # not scores.tsv, which is rounded
systems = list(scores["system"].unique())
table = table1(scores, request.treebanks or {}, systems)
write_tsv(table, Path(snakemake.output.table))
text = f"{table1_as_text(table, systems)}\n\n{request.notice}"
write_lines(Path(snakemake.output.text), [text.rstrip()])
