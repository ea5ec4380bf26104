"""`treegraft run`."""

import os
import sys
from pathlib import Path

import typer

from treegraft.home import HOME

SET_THE_CORES = ("--cores", "-c", "--jobs", "-j", "--profile", "--executor", "-e")


def run(context: typer.Context) -> None:
    """Run the workflow in this folder. All arguments go to Snakemake.

    A path such as config/cpu.yaml or profiles/slurm that does not exist here means treegraft's own.
    """
    arguments = [_located(argument) for argument in context.args]
    if not any(argument.startswith(SET_THE_CORES) for argument in arguments):
        arguments = ["--cores=all", *arguments]
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", str(HOME / "Snakefile")]
    os.execv(sys.executable, snakemake + arguments)


def _located(argument: str) -> str:
    option, equals, path = argument.rpartition("=")
    is_ours = path.startswith(("config/", "profiles/")) and (HOME / path).exists()
    return f"{option}{equals}{HOME / path}" if is_ours and not Path(path).exists() else argument
