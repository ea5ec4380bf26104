"""The CPU time of the sample's Table 1, from a fresh copy of each given commit. It needs Linux.

    python benchmarks/first_run.py 91f6783 HEAD

Every process counts, even one that outlives its parent. All commits run in this Python's
environment. Run `make table1` once beforehand, so that the transformer's download is not timed.
"""

import argparse
import ctypes
import os
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
TABLE = "results/tables/table1.tsv"
PR_SET_CHILD_SUBREAPER = 36  # from linux/prctl.h


def cpu_seconds_of_children() -> float:
    """Wait for all children, adopted ones included, and return the CPU time that they have used."""
    with suppress(ChildProcessError):
        while True:
            os.wait()
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def first_run(commit: str, folder: Path, cores: str) -> tuple[float, float]:
    """Make Table 1 in a new copy of a commit, and return the seconds of CPU and of the clock."""
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, folder], check=True)
    subprocess.run(["git", "checkout", "--quiet", "--detach", commit], cwd=folder, check=True)
    environment = os.environ | {"PYTHONPATH": str(folder / "src"), "HF_HUB_OFFLINE": "1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # or every job would compile the library
    command = [sys.executable, "-m", "snakemake", "--cores", cores, TABLE]
    cpu, clock = cpu_seconds_of_children(), time.monotonic()
    with (log := folder / "snakemake.log").open("wb") as file:
        done = subprocess.run(command, cwd=folder, env=environment, stderr=file, check=False)
    if done.returncode:
        raise SystemExit(log.read_text("utf-8")[-3000:])
    return cpu_seconds_of_children() - cpu, time.monotonic() - clock


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("commits", nargs="+")
    arguments.add_argument("--cores", default="all")
    arguments.add_argument("--keep", type=Path, help="a folder in which to leave the copies")
    given = arguments.parse_args()
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    print("commit\tCPU seconds\tseconds\tthe first commit's table", flush=True)
    with TemporaryDirectory() as temporary:
        tables = []
        for name in given.commits:
            query = ["git", "rev-parse", "--short", name]
            commit = subprocess.check_output(query, cwd=ROOT, text=True).strip()
            folder = Path(given.keep or temporary).resolve() / commit
            cpu, clock = first_run(commit, folder, given.cores)
            tables.append((folder / TABLE).read_text("utf-8"))
            print(f"{commit}\t{cpu:.0f}\t{clock:.0f}\t{tables[-1] == tables[0]}", flush=True)


if __name__ == "__main__":
    main()
