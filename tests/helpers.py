"""Small data, made on the spot."""

import atexit
import json
import os
import random
import subprocess
import sys
import tarfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from treegraft.corpus.conllu import DEPREL, HEAD, UPOS
from treegraft.corpus.files import parse_lines
from treegraft.reading.treebanks import read_trees
from treegraft.support.fork_server import ONE_THREAD, fork_server

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "sample"
SHARED = ROOT.parent / "shared"
# None may read the environment as it is imported, which rules out Hugging Face's libraries.
WARM_MODULES = """
    torch._dynamo snakemake.cli snakemake.script snakemake.workflow sacremoses matplotlib.figure
    treegraft.cli treegraft.jobs.loading treegraft.training.parsing treegraft.study.reports.plan
    treegraft.study.reports.layout_runs
"""

TINY = {
    "character_size": 8,
    "character_filters": 8,
    "upos_size": 16,
    "lstm_layers": 1,
    "lstm_size": 24,
    "arc_size": 24,
    "label_size": 12,
    "word_order_size": 8,
    "epochs": 2,
    "batch_words": 300,
    "learning_rate": 0.01,
}
NO_VECTORS = {"word_vectors": False, "word_size": 8}


def sample_file(code, split):
    return next(SAMPLE.glob(f"treebanks/*/{code}_sample-ud-{split}.conllu"))


def sample_trees(code="en", split="train"):
    return list(read_trees(sample_file(code, split)))


def row(number, form, upos="NOUN", head="_", relation="_"):
    return f"{number}\t{form}\t_\t{upos}\t_\t_\t{head}\t{relation}\t_\t_"


def conllu_of(*sentences):
    """Unparsed CoNLL-U from lists of forms."""
    return "".join(
        "".join(row(n, form) + "\n" for n, form in enumerate(forms, 1)) + "\n"
        for forms in sentences
    )


def sentences_in(text):
    return list(parse_lines(text.split("\n"), "test"))


def is_tree(heads):
    """Whether heads of words 1..n make one tree with one root. Shares no code with the product."""
    reached, frontier = set(), [0]
    while frontier:
        parent = frontier.pop()
        children = [word for word, head in enumerate(heads, 1) if head == parent]
        reached.update(children)
        frontier += children
    return len(reached) == len(heads) and list(heads).count(0) == 1


def random_heads(length, rng: random.Random):
    order = rng.sample(range(1, length + 1), length)
    heads = {word: rng.choice(order[:i]) if i else 0 for i, word in enumerate(order)}
    return [heads[word] for word in range(1, length + 1)]


def make_transformer(folder, window=24):
    """A random two-layer BERT that spells words out, so that sentences overflow its window."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = "abcdefghijklmnopqrstuvwxyzäöüéèàß0123456789"
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "cat", "sat", *".,!?"]
    tokens += [*letters, *(f"##{letter}" for letter in letters)]
    BertTokenizer(vocab={token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=16,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=window,
    )
    BertModel(config).save_pretrained(folder)
    return folder


def make_xlmr(folder, window=32):
    """A random XLM-R: pieces with a mark for the space, and positions that start from 2."""
    import torch
    from transformers import XLMRobertaConfig, XLMRobertaModel, XLMRobertaTokenizer

    letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZäöüé.,!?"
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", "▁the", "▁cat", "▁sat", *letters, "<mask>"]
    vocabulary = [(piece, -1.0) for piece in pieces]
    XLMRobertaTokenizer(vocab=vocabulary, model_max_length=window).save_pretrained(folder)
    torch.manual_seed(0)
    config = XLMRobertaConfig(
        vocab_size=len(pieces),
        hidden_size=16,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=window + 2,
        type_vocab_size=1,
    )
    XLMRobertaModel(config).save_pretrained(folder)
    return folder


def trees_of(ensemble, corpus):
    """Heads and relations."""
    return [(found.cells[HEAD], found.cells[DEPREL]) for found in ensemble.predict(corpus)]


def tags_of(ensemble, corpus):
    return [found.cells[UPOS] for found in ensemble.predict(corpus, ["tags"])]


@cache
def warm_python():
    """Start a server in which programs skip their imports, and say how `warm/` is to reach it."""
    atexit.register((stack := ExitStack()).close)
    # Snakemake imports pyarrow, whose thread would keep the server from forking.
    environment = os.environ | ONE_THREAD | {"JE_ARROW_MALLOC_CONF": "background_thread:false"}
    server = stack.enter_context(fork_server(WARM_MODULES.split(), environment))
    return json.dumps([server, environment])


def run(program, *arguments, cold=False, **options):
    """Run one of the environment's programs, offline. If `cold`, it starts as it does for users."""
    environment = os.environ | {"HF_HUB_OFFLINE": "1"} | options.pop("env", {})
    if not cold and sys.platform == "linux":
        paths = filter(None, [str(ROOT / "tests/warm"), environment.get("PYTHONPATH")])
        environment |= {"PYTHONPATH": os.pathsep.join(paths), "WARM_PYTHON": warm_python()}
    return subprocess.run(
        [Path(sys.executable).with_name(program), *map(str, arguments)],
        capture_output=True,
        env=environment,
        check=False,
        **options,
    )


def unpacked(name, folder):
    """Unpack a sample of a stored format, and return its folder."""
    with tarfile.open(ROOT / f"tests/formats/3/{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / name


def counted_by_hand(gold_path, predicted_path, skip=()):
    """UAS and LAS from the files' columns. Shares no code with the product."""

    def words(path):
        rows = [line.split("\t") for line in Path(path).read_text().split("\n")]
        return [row for row in rows if row[0].isdigit()]

    pairs = zip(words(gold_path), words(predicted_path), strict=True)
    pairs = [(gold, ours) for gold, ours in pairs if gold[3] not in skip]
    attached = [(gold, ours) for gold, ours in pairs if gold[6] == ours[6]]
    labelled = [1 for gold, ours in attached if gold[7].split(":")[0] == ours[7].split(":")[0]]
    return 100 * len(attached) / len(pairs), 100 * len(labelled) / len(pairs)
