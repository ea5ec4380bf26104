"""Write one of the second paper's tables."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from treegraft.reporting.tables import write_tsv
from treegraft.study.results import Request
from treegraft.study.universal_tables import TABLES

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

sys.stderr = Path(snakemake.log[0]).open("w")  # noqa: SIM115
table = TABLES[snakemake.params.table](Request.model_validate_json(snakemake.params.request))
for path in snakemake.output:
    write_tsv(table, Path(path))
