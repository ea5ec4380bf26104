"""What a job leaves on record beside its result."""

import hashlib
import os
import platform
import sys
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from treegraft.store.recipe import FILE, Recipe, refs
from treegraft.store.store import Store
from treegraft.support.files import read_json, write_lines

RECORD = "record.json"
# By the name that they are imported under. A job records those that its process has imported.
PACKAGES = {"treegraft", "torch", "transformers", "tokenizers", "numpy", "numba", "scipy"}
PACKAGES |= {"ufal.udpipe", "fasttext", "eflomal", "sacremoses", "mwparserfromhell", "pyarrow"}


@cache
def source_hash() -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:20]


def record(store: Store, ref: str, out: Path, seconds: float) -> dict[str, Any]:
    recipe = store.recipe(ref, Recipe)
    return {
        "finished": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "seconds": round(seconds, 1),
        "recipe": recipe.model_dump(mode="json"),
        "data": _data(store, recipe, out),
        "source": source_hash(),
        "versions": {"python": platform.python_version()}
        | {name: version(name) for name in sorted(PACKAGES & sys.modules.keys())},
        "hardware": _hardware(),
    }


def write_benchmark(path: Path, seconds: float) -> None:
    """Save this process's time and peak memory, with its children's, in Snakemake's columns.

    Snakemake's own `benchmark` would watch a job's shell command, and not the fork that works.
    """
    from resource import RUSAGE_CHILDREN, RUSAGE_SELF, getrusage  # Windows has no such module

    used = getrusage(RUSAGE_SELF), getrusage(RUSAGE_CHILDREN)
    peak = sum(each.ru_maxrss for each in used) / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    cpu_time = sum(each.ru_utime + each.ru_stime for each in used)
    write_lines(path, ["s\tmax_rss\tcpu_time", f"{seconds:.2f}\t{peak:.2f}\t{cpu_time:.2f}"])


def _data(store: Store, recipe: Recipe, out: Path) -> dict[str, str]:
    """Return the name of each file that the result derives from, even indirectly, by SHA-256."""
    if remote := getattr(recipe, "remote", None):  # a download
        return {store.digest(out / name): name for name in remote.files}
    data = {}
    for ref in refs(recipe):
        rule, key = ref.split("/")
        if rule == FILE:
            data[key] = store.path(ref).name
        elif (path := store.path(ref, RECORD)).exists():  # not a round that was never reached
            data |= read_json(path)["data"]
    return data


def _hardware() -> dict[str, Any]:
    info = Path("/proc/cpuinfo")
    names = (
        [line for line in info.read_text().split("\n") if "model name" in line]
        if info.exists()
        else []
    )
    cpu = names[0].partition(": ")[2] if names else platform.processor()
    hardware = {"platform": platform.platform(), "cpu": cpu, "cores": os.cpu_count()}
    if torch := sys.modules.get("torch"):
        hardware["threads"] = torch.get_num_threads()
        hardware["gpu"] = torch.cuda.get_device_name() if torch.cuda.is_initialized() else None
    return hardware
