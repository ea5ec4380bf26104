"""Running a study with Snakemake, and telling a person how it goes."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from treegraft.errors import InputError
from treegraft.home import HOME
from treegraft.progress import report
from treegraft.study.launch import Launch

STEPS = {
    "download_treebank": "Downloading a treebank",
    "download_transformer": "Fetching the encoder",
    "prepare_treebank": "Reading trees",
    "tune_transformer": "Tuning the encoder",
    "embed_corpus": "Encoding sentences",
    "train_member": "Training a parser",
    "label_text": "Parsing your text",
    "score_round": "Scoring",
}


def steps_left(launch: Launch) -> list[str]:
    refs = launch.store.planned
    return [ref for ref in refs if ref.partition("/")[0] in STEPS and not launch.store.has(ref)]


def run_study(launch: Launch) -> None:
    """Finish all its experiments. What is finished stays so if this is interrupted."""
    store = launch.store
    targets = [store.marker(ref) for ref in launch.plan.outcomes.values()]
    logs = {ref: store.root / ref / "log" for ref in steps_left(launch)}
    for log in logs.values():
        log.unlink(missing_ok=True)  # of an earlier try
    shown: dict[str, int] = {}  # lines of each started job's log

    def relay() -> None:
        for ref, log in logs.items():
            with suppress(FileNotFoundError):
                lines = log.read_text(errors="replace").split("\n")[1:-1]
                if ref not in shown:
                    shown[ref] = 0
                    report(f"Step {len(shown)} of {len(logs)}: {STEPS[ref.partition('/')[0]]}")
                for line in lines[shown[ref] :]:
                    report(f"  {list(shown).index(ref) + 1}: {line}")
                shown[ref] = len(lines)

    command: list[str | Path] = [sys.executable, "-m", "snakemake", *targets, "--cores", "all"]
    command += ["--snakefile", HOME / "Snakefile", "--configfile", launch.freeze()]
    log = store.root / "transfer.log"
    with (
        TemporaryDirectory() as folder,
        log.open("w") as output,
        subprocess.Popen(command, cwd=folder, stdout=output, stderr=output) as process,
    ):
        try:
            while process.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
                relay()
        except KeyboardInterrupt:
            report("Stopping. The same command will go on from here.")
            process.wait()
            raise
    if process.returncode:
        raise InputError(f"a step failed; the whole log is in {log}")
