"""One parser from files, outside any study."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from treegraft.corpus.conllu import Sentence, read_treebank
from treegraft.corpus.text import sample
from treegraft.corpus.upos import require_upos
from treegraft.errors import InputError
from treegraft.files import atomic
from treegraft.model.corpus import Corpus, statistics_of
from treegraft.model.device import choose_device
from treegraft.model.ensemble import Ensemble
from treegraft.model.parser import ANY, Adaptation, Parser
from treegraft.model.precision import choose_precision, computing_in
from treegraft.model.storage import export_parser
from treegraft.model.transformer import Transformer
from treegraft.progress import report
from treegraft.settings import MemberSettings
from treegraft.training.parsing import train_member
from treegraft.vectors.formats import read_vectors

MAX_VECTORS = 500_000  # the most frequent; the model folder holds them all


def train_parser(
    treebanks: Sequence[Path],
    dev_file: Path | None,
    vector_file: Path | None,
    settings: MemberSettings,
    output: Path,
    device_name: str,
) -> None:
    if settings.tuned:
        raise InputError("tuning is a job of the workflow; use --set tuned=false, or fine_tune")
    device = choose_device(device_name)
    train = [tree for path in treebanks for tree in _read(path, settings)]
    train, dev = (train, _read(dev_file, settings)) if dev_file else _hold_out(train, settings.seed)
    vectors = read_vectors(vector_file, MAX_VECTORS) if vector_file else None
    if vectors:
        share = vectors.coverage([form for tree in train for form in tree.forms])["any_vector"]
        report(f"{share:.1f}% of the training words have a vector")
    corpora = [Corpus.of(train, vectors), Corpus.of(dev, vectors)]

    with atomic(output.resolve()) as folder:
        folder.mkdir()  # now, so that a place that cannot be written costs no training
        adaptations = {}
        if source := settings.frozen_features:
            report("computing the transformer's features")
            transformer = Transformer(source).to(device).eval()
            with computing_in(choose_precision(settings.transformer_precision, device), device):
                corpora = [replace(c, features={source: transformer.embed(c)}) for c in corpora]
            if settings.standardise:
                statistics = statistics_of(corpora[0].features[source], corpora[0].starts)
                corpora = [replace(corpus, statistics={source: statistics}) for corpus in corpora]
                adaptations[source] = Adaptation(statistics={ANY: statistics})
        network, account = train_member(corpora[:1], corpora[1:], settings, device)
        about = {"treebanks": [path.name for path in treebanks]} | account
        parser = Parser(Ensemble([network]), {ANY: vectors} if vectors else {}, None, adaptations)
        export_parser(parser, folder, about)
    best = account["epochs"][account["best_epoch"] - 1]
    report(f"saved epoch {best['number']}, with dev LAS {best['dev']['LAS']:.2f}, in {output}")


def _read(path: Path, settings: MemberSettings) -> list[Sentence]:
    trees = read_treebank(path)
    if settings.upos_size or settings.tagger_size:
        trees = require_upos(trees, "tag the words, or train without tags: --set upos_size=0")
    return list(trees)


def _hold_out(trees: list[Sentence], seed: int) -> tuple[list[Sentence], list[Sentence]]:
    if len(trees) < 2:
        raise InputError("one sentence is too few to hold any out; give --dev")
    held = set(sample(range(len(trees)), max(1, len(trees) // 10), seed))
    report(f"no --dev: holding out {len(held):,} of {len(trees):,} sentences")
    return [t for i, t in enumerate(trees) if i not in held], [trees[i] for i in sorted(held)]
