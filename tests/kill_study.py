"""Kill a tiny study at seeded random moments, start it again each time, and compare its tables.

Run it as `python tests/kill_study.py`. It takes too long for `make test`.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import yaml
from helpers import TINY
from studies import tiny_config

CONFIG = tiny_config(
    settings=TINY | {"rounds": 3, "members": 1, "epochs": 25, "stop_threshold": -100}
)
COMMAND = [
    Path(sys.executable).with_name("treegraft"),
    "run",
    "-c",
    "2",
    "--configfile",
    "tiny.yaml",
]


def start(folder):
    folder.mkdir(exist_ok=True)
    (folder / "tiny.yaml").write_text(yaml.safe_dump(CONFIG))
    with (folder / "log").open("a") as log:
        return subprocess.Popen(COMMAND, cwd=folder, stdout=log, stderr=log)


def results(process, folder):
    """The tables, and the weights of the exported parser."""
    assert process.wait() == 0, (folder / "log").read_text()[-3000:]
    names = "tables/table1.tsv", "tables/scores.tsv", "parsers/multitask/en-de/member-1.safetensors"
    return [(folder / "results" / name).read_bytes() for name in names]


def kill(process, jobs_too):
    victims = psutil.Process(process.pid).children(recursive=True) if jobs_too else []
    for victim in [process, *victims]:
        with suppress(ProcessLookupError):
            os.kill(victim.pid, signal.SIGKILL)
    process.wait()


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--kills", type=int, default=20)
    options.add_argument("--seed", type=int, default=1)
    given = options.parse_args()
    rng = random.Random(given.seed)
    with TemporaryDirectory() as name:
        unbroken, broken = Path(name, "unbroken"), Path(name, "broken")
        expected = results(start(unbroken), unbroken)
        kills = passes = 0
        while True:
            process = start(broken)
            try:
                process.wait(rng.uniform(1, 10) if kills < given.kills else None)
            except subprocess.TimeoutExpired:
                # One time in four only the launcher dies, and its jobs meet their duplicates.
                kill(process, jobs_too=rng.random() < 0.75)
                kills += 1
                continue
            assert results(process, broken) == expected, f"the results differ after {kills} kills"
            passes += 1
            if kills == given.kills:
                break
            shutil.rmtree(broken)  # finished early, so the other kills get a new run
    print(f"{kills} kills in {passes} runs: tables and weights equal those of an unbroken run")


if __name__ == "__main__":
    main()
