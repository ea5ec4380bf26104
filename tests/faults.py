"""Deal seeded faults to tiny runs of `train`, `transfer`, `distil` and a study.

Each must end with the result of an unbroken run, or with one line that says what to do. Run it as
`python tests/faults.py`, on Linux. It takes too long for `make test`.

With `--folder` on a file system of under 1 GB, that is really filled. Otherwise a limit on the size
of files stands for a full disk.
"""

import argparse
import os
import random
import re
import resource
import shutil
import signal
import sys
import time
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import torch
import yaml
from helpers import ROOT, SAMPLE, TINY, sample_file
from studies import tiny_config

import treegraft
from treegraft import cli

TEXT, TREES = SAMPLE / "text/de.txt", sample_file("en", "dev")
ENCODER = ROOT / "tests/formats/1/graft/pretrained/encoder"
TEACHER = ROOT / "tests/formats/2/world"
STUDY = tiny_config(systems={"biaffine": {"word_vectors": False}})
GRAFT = {"transformer": ENCODER, "transformer_layers": 1, "tuning_from": 1, "members": 1}
GRAFT |= {"attention_size": 16, "text_sentences": 20, "precision": "float32"}
SMALL = {"epochs": 2, "lstm_size": 16, "arc_size": 16, "label_size": 8, "affix_size": 8}
KILLS = {"kill -9": signal.SIGKILL, "kill": signal.SIGTERM, "Ctrl-C": signal.SIGINT}
DAMAGES = "deleted", "cut", "altered"
REMEDY = re.compile(r"again|delete|remove|choose|holds a file named")


def options(settings):
    return [f"--set={key}={value}" for key, value in settings.items()]


COMMANDS = {
    "train": ["train", TREES, "-o", "model", *options(TINY | {"epochs": 6})],
    "transfer": [
        *("transfer", TEXT, "--source", TREES, "--language=de", "--cache=cache", "-o", "model"),
        *options(TINY | GRAFT),
    ],
    "distil": [
        *("distil", TEACHER, TEXT, "--words=500", "--cache=cache", "-o", "model"),
        *options(SMALL),
    ],
    "study": ["run", "-c", "1", "results/tables/table1.tsv", "--configfile", "../study.yaml"],
}
SHARES = {"train": 6, "transfer": 7, "distil": 6, "study": 1}


class Process:
    """The command line in a fork, which has torch loaded already."""

    def __init__(self, folder, arguments, largest_file=None):
        self.start = time.monotonic()
        reading, writing = os.pipe()
        if not (pid := os.fork()):
            status = 1
            try:
                os.setsid()
                os.chdir(folder)
                os.dup2(writing, 1)
                os.dup2(writing, 2)
                if largest_file is not None:
                    resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
                sys.argv = ["treegraft", *map(str, arguments)]
                cli.main()
            except SystemExit as end:
                status = end.code or 0
            except BaseException:
                traceback.print_exc()
            finally:
                sys.stdout.flush()
                os._exit(status)
        os.close(writing)
        self.pid, self.output = pid, os.fdopen(reading, errors="replace")

    def end(self):
        """The status, and all that it wrote."""
        with self.output:
            text = self.output.read()
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1]), text

    def kill(self, after, number):
        time.sleep(after)
        with suppress(ProcessLookupError):  # `kill` reaches the command alone
            (os.kill if number == signal.SIGTERM else os.killpg)(self.pid, number)
        ended = self.end()
        for other in psutil.process_iter():
            with suppress(ProcessLookupError, psutil.Error):
                command = os.getsid(other.pid) == self.pid and other.cmdline()
                assert not command, f"{command} is left running"  # one that is ending has none
        return ended


def result(folder, name):
    """A model's trees and confidences, or a study's table."""
    if name == "study":
        return 0, (folder / "results/tables/table1.tsv").read_text()
    arguments = "parse", "model", sample_file("de", "dev"), "--confidence"
    return Process(folder, arguments).end()


def one_line(status, text):
    lines = [line for line in text.splitlines() if line.startswith("error: ")]
    assert status and "Traceback" not in text and lines and REMEDY.search(lines[-1]), text[-2000:]
    return lines[-1]


def damage(files, kind, rng):
    path = rng.choice(sorted(path for path in files if path.is_file() and path.stat().st_size))
    content = bytearray(path.read_bytes())
    place = rng.randrange(len(content))
    content[place] ^= 1 << rng.randrange(7)
    if kind == "deleted":
        path.unlink()
    else:
        path.write_bytes(content[:place] if kind == "cut" else content)
    return path


def on_full_disk(folder, name, room):
    free = shutil.disk_usage(folder).free
    if free > 1e9:
        return Process(folder, COMMANDS[name], room // 20).end()
    with (filler := folder.parent / "filler").open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, free - room)
    try:
        return Process(folder, COMMANDS[name]).end()
    finally:
        filler.unlink()


def deal(name, fault, folder, unbroken, rng):
    """Gives how it ended."""
    finished, seconds, expected = unbroken
    output = folder / ("results/tables" if name == "study" else "model")
    if fault in DAMAGES and name != "train":
        shutil.copytree(finished, folder, symlinks=True)
    else:
        folder.mkdir()
    if fault in KILLS:
        Process(folder, COMMANDS[name]).kill(rng.uniform(0.05, 1) * seconds, KILLS[fault])
    elif fault == "full disk":
        size = sum(path.lstat().st_blocks for path in finished.rglob("*")) * 512
        status, text = on_full_disk(folder, name, rng.randrange(size))
        if status and name != "study":  # Snakemake's own files give its own errors
            one_line(status, text)
    elif name != "study" and rng.random() < 0.3:
        shutil.copytree(finished / "model", output, dirs_exist_ok=True)
        damage(output.rglob("*"), fault, rng)
        found = result(folder, name)
        return "the same result" if found == expected else one_line(*found) and "one line"
    else:
        if name == "train":  # it keeps its work only until it is done
            Process(folder, COMMANDS[name]).kill(0.6 * seconds, signal.SIGINT)
        shutil.rmtree(output, ignore_errors=True)
        if kept := [*folder.glob(".*.work/**/*"), *folder.glob("*/store/**/*")]:
            print("   ", damage(kept, fault, rng).relative_to(folder))
    if name == "study" or not output.exists():
        status, text = Process(folder, COMMANDS[name]).end()
        if status:
            print("   ", one_line(status, text))
            return "one line"
    assert result(folder, name) == expected, "the result differs"
    left = [path for path in folder.rglob(".*") if path.suffix in (".partial", ".work")]
    assert not left, f"{left} is left behind"
    return "the same result"


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--faults", type=int, default=200)
    arguments.add_argument("--first", type=int, default=1, help="the seed of the first")
    arguments.add_argument("--folder", type=Path)
    given = arguments.parse_args()
    torch.set_num_threads(1)
    os.environ |= {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
    with TemporaryDirectory(dir=given.folder) as name:
        root, unbroken, counts = Path(name), {}, Counter()
        (root / "study.yaml").write_text(yaml.safe_dump(STUDY))
        changes = TINY | GRAFT | {"transformer": str(ENCODER), "epochs": 1}
        warm = {"language": "de", "source": TREES, "settings": changes, "cache": root / "warm"}
        treegraft.transfer(TEXT, root / "warm-model", **warm, progress=len)  # imports all
        for seed in range(given.first, given.first + given.faults):
            rng = random.Random(seed)
            (name,) = rng.choices([*SHARES], SHARES.values())
            fault = rng.choice([*KILLS, "full disk", "full disk", *DAMAGES])
            if name not in unbroken:
                (root / name).mkdir()
                status, text = (process := Process(root / name, COMMANDS[name])).end()
                assert not status, text
                unbroken[name] = (
                    root / name,
                    time.monotonic() - process.start,
                    result(root / name, name),
                )
            try:
                ending = deal(name, fault, root / "dealt", unbroken[name], rng)
            except AssertionError as error:
                ending = "FAILED"
                print(error)
            shutil.rmtree(root / "dealt")
            print(seed, name, fault, ending, sep="\t", flush=True)
            counts.update([ending, name, fault])
    print(dict(counts))
    sys.exit(counts["FAILED"] > 0)


if __name__ == "__main__":
    main()
