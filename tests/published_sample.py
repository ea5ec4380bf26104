"""The sample in the place of the real data, for studies that start from an empty folder."""

import os
import sys
from collections import Counter
from contextlib import contextmanager

import numpy as np
from helpers import SAMPLE, TINY, sample_file, sample_trees
from publishers import Publishers

from treegraft.segmentation.udpipe import train_tagger
from treegraft.study.corpora import UPOS_ONLY
from treegraft.support.files import read_lines

GERMAN = list(read_lines(SAMPLE / "text/de.txt"))
PARALLEL = [list(read_lines(SAMPLE / f"parallel/en-de/sample.{code}")) for code in ("en", "de")]
TESTED = [s.lines[1].removeprefix("# text = ") for s in sample_trees("de", "test")[1:]]
# A stand-in for Java and the jar, which answers with the real aligner's output for this text.
JAVA = f"""#!{sys.executable}
import os, shutil, sys
if "-version" in sys.argv:
    sys.exit()
assert open(sys.argv[sys.argv.index("-jar") + 1]).read() == "the aligner"
os.mkdir("output")
shutil.copy({str(SAMPLE / "parallel/en-de/berkeley/training.align")!r}, "output")
"""


@contextmanager
def sample_published(transformer):
    """Serve the sample's English and German as every file that a study of them downloads."""
    rng = np.random.default_rng(0)
    with Publishers() as server:
        for code, name, lines in (
            ("en", "English-EWT", PARALLEL[0]),
            ("de", "German-GSD", PARALLEL[1]),
        ):
            for split in ("train", "dev", "test"):
                server.treebank("2.2", name, split, code, sample_file(code, split).read_bytes())
            words = Counter(" ".join(lines).lower().split()).most_common()
            vectors = {word: rng.integers(-9, 9, 4) for word, _ in words}
            server.vectors(code, vectors)
            server.vectors(code, vectors, aligned=True)
            server.matrix(code, np.roll(np.eye(4), 1, axis=1))
        english = dict.fromkeys(" ".join(PARALLEL[0]).lower().split())
        server.glove({size: {w: rng.integers(-9, 9, size) for w in english} for size in (50, 100)})
        server.snapshot(
            "de", [f"Geschichte\n\n{line}" for line in GERMAN[:30] + TESTED + GERMAN[:5]]
        )
        server.dump(
            "de",
            "20261201",
            [f"== Geschichte ==\n[[Ziel|{line[:3]}]]{line[3:]}<ref>x</ref>" for line in GERMAN],
        )
        options = "epochs=1;dimension=16", UPOS_ONLY + "iterations=1"
        server.udpipe("German-GSD", train_tagger(sample_trees("de", "dev"), *options))
        server.parallel("europarl", "de", *PARALLEL)
        server.ntrex("src.eng", PARALLEL[0])
        server.ntrex("ref.deu", PARALLEL[1])
        server.jar("the aligner")
        server.transformer("tiny/bert", transformer)
        yield server


def routes(server):
    """The part of a config's `downloads` that leads to the server."""
    return {"mirrors": server.mirrors | {"transformers": server.hub}, "checksums": server.checksums}


def environment(server, folder, stand_in_java=True):
    """One in which transformers come from the server."""
    env = {
        "HF_HUB_OFFLINE": "0",
        "HF_HOME": str(folder / "cache"),
        "HF_HUB_CACHE": str(folder / "cache/hub"),
        "HF_ENDPOINT": server.hub,
    }
    if stand_in_java:
        (folder / "bin").mkdir()
        (folder / "bin/java").write_text(JAVA)
        (folder / "bin/java").chmod(0o755)
        env["PATH"] = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
    return env


def tiny_form(server, name):
    """A shipped study, for German alone and with tiny models, but with all of its stages."""
    return {
        "extends": f"{name}.yaml",
        "targets": "de",
        "train_sentences": 40,
        "text": {"sentences": 20},
        "tagger": {"tokenizer": "epochs=1;dimension=16", "tagger": "iterations=1"},
        "settings": {key: TINY[key] for key in TINY if "character" not in key} | {"epochs": 1},
        "systems": {
            "bert": {"transformer": "tiny/bert", "transformer_layers": 1, "text_sentences": 20}
        },
        "downloads": routes(server),
    }
