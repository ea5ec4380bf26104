"""The jobs that train ensemble members, tune their transformer, and make pseudo-labels."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from treegraft.corpus.files import write_conllu
from treegraft.corpus.sentence import Sentence
from treegraft.jobs.data import Data, EnsembleSpec
from treegraft.jobs.features import (
    CHANGED,
    FEATURE_SIZE,
    LAYER_MB,
    LAYER_WEIGHTS,
    LOADING,
    TransformerCost,
    precision_in,
)
from treegraft.jobs.plugins import Plugin
from treegraft.jobs.treebanks import CORPUS, WORD_MB, MakesCorpus, Size, size_of
from treegraft.settings import FilterSettings, MemberSettings, ModelSettings, Precision
from treegraft.store.recipe import Cost, Recipe, Ref
from treegraft.store.runner import Job
from treegraft.store.store import Store
from treegraft.support.errors import InputError
from treegraft.support.files import write_json
from treegraft.support.progress import report, track

if TYPE_CHECKING:
    from treegraft.model.nn.network import Network

OVERHEAD = 6.5e5  # each word's cost outside matrix products, as a number of weights
LABELS = 37
STARTING = 6  # seconds, for torch and the data
PATIENCES = 3  # training is assumed to last this many times `patience` epochs


def _own_weights(settings: ModelSettings) -> float:
    """Estimate the number of weights that each word passes through, above any transformer."""
    features = FEATURE_SIZE if settings.transformer else 0
    if settings.has_attention:
        size = settings.attention_size
        encoder = size * (8 * (settings.attention_layers + 1) * size + features)
    else:
        size = settings.lstm_size
        encoder = size * (24 * settings.lstm_layers * size + 4 * features)
    return encoder + LABELS * settings.label_size**2


def _layers(settings: ModelSettings) -> int:
    """Return the number of transformer layers that the network runs itself."""
    return max(settings.transformer_layers) if settings.fine_tune else 0


def _weights(settings: ModelSettings) -> float:
    return OVERHEAD + _own_weights(settings) + _layers(settings) * LAYER_WEIGHTS


class Training(Recipe):
    """Base class of the jobs that train one parser network."""

    settings: MemberSettings
    train: tuple[Data, ...]
    dev: tuple[Data, ...]
    download: Ref | None = None  # of a transformer to fine-tune
    start: Ref | None = None  # the member whose weights it begins with
    detector: Ref | None = None  # which says what language each training sentence is in
    plugins: tuple[Plugin, ...] = ()  # objectives and heads

    def trained(self, job: Job) -> tuple["Network", dict[str, Any]]:
        """Train the network, and return it with the record of its training."""
        from treegraft.jobs import networks
        from treegraft.model.folder import load_detector, read_member
        from treegraft.model.nn.device import choose_device
        from treegraft.training.parsing import train_member
        from treegraft.training.plugin_heads import move_heads
        from treegraft.training.starting import Start

        train, dev = (networks.corpora_of(sets, job.store) for sets in (self.train, self.dev))
        if self.detector:
            detect = load_detector(job.path(self.detector), job.runner.device).detect
            texts = ([" ".join(corpus.words(n)) for n in range(len(corpus))] for corpus in train)
            found = ([language for language, _ in detect(each)] for each in texts)
            train = [replace(c, languages=codes) for c, codes in zip(train, found, strict=True)]
        precision = precision_in(job, self.settings.precision)
        plugins = [plugin.load(job.store) for plugin in self.plugins]
        network, account = train_member(
            train,
            dev,
            self.settings.model_copy(update={"precision": precision}),
            choose_device(job.runner.device),
            job.state_file,
            Start(*read_member(job.path(self.start))) if self.start else None,
            job.runner.stop,
            plugins,
        )
        move_heads(network, plugins, job.out)
        return network, account

    def cost(self, store: Store) -> Cost:
        settings, weights = self.settings, _weights(self.settings)
        words = sum(data.passes * size_of(store, data.corpus).words for data in self.train)
        dev_words = sum(size_of(store, data.corpus).words for data in self.dev)
        own, layers = _own_weights(settings), _layers(settings)
        objectives = bool(settings.masked_lm_weight) + bool(settings.word_order_weight)
        passes = 1 + settings.lm_batches * objectives
        cached = min(layers, settings.frozen_layers)  # which read each sentence once
        tuned = max(0, layers - max(cached, settings.fine_tune_from - 1))
        whole = 0 if settings.lora_rank else tuned  # frozen weights need no gradient
        epochs = (
            min(settings.epochs, PATIENCES * settings.patience) if self.dev else settings.epochs
        )
        distinct = sum(size_of(store, ref).words for ref in {data.corpus for data in self.train})
        by_layer = epochs * ((layers - cached + tuned + whole) * words + layers * dev_words)
        in_transformer = 2 * LAYER_WEIGHTS * (by_layer + cached * distinct)
        return TransformerCost(
            mem_mb=2000 + (100 * weights + 500 * words) / 1e6,
            minutes=15,
            flop=in_transformer + 2 * epochs * (OVERHEAD + own) * (3 * passes * words + dev_words),
            seconds=LOADING if layers else STARTING,
            disk_mb=4e-6 * own + whole * LAYER_MB,
            in_transformer=in_transformer,
            precision=settings.precision,
        )


class TrainMember(Training):
    rule, activity = "train_member", "Training"
    revision: int

    def run(self, job: Job) -> None:
        from treegraft.model.annotator import Annotator
        from treegraft.model.folder import save_pipeline
        from treegraft.model.nn.ensemble import Ensemble
        from treegraft.model.pipeline import Pipeline

        network, account = self.trained(job)
        save_pipeline(Pipeline(Annotator(Ensemble([network]))), job.out, account)


class ImportMember(Recipe):
    """Copies a model's first member into the store, as initial weights or as a teacher."""

    rule, activity = "import_member", "Reading"
    settings: ModelSettings
    description: Ref
    weights: Ref
    download: Ref | None

    def run(self, job: Job) -> None:
        shutil.copyfile(job.path(self.description), job.out / "member-1.json")
        shutil.copyfile(job.path(self.weights), job.out / "member-1.safetensors")
        write_json(job.out / "parser.json", {"format_version": 2, "weights": [1], "about": {}})


class TuneTransformer(Training):
    """Trains a parser with `fine_tune`, and keeps only what changed in its transformer."""

    rule, activity, version = "tune_transformer", "Tuning", 2
    revision: int = 1

    def run(self, job: Job) -> None:
        from safetensors.torch import save

        network, account = self.trained(job)
        assert network.tuned
        changed = network.tuned.transformer.changed_weights()
        (job.out / CHANGED).write_bytes(save(dict(changed)))
        write_json(job.out / "training.json", account)


def parsing_cost(store: Store, team: EnsembleSpec, *sets: Data) -> TransformerCost:
    recipes = (store.recipe(member, Recipe) for member in team.members)
    members = [each.settings for each in recipes if isinstance(each, TrainMember | ImportMember)]
    words = sum(size_of(store, data.corpus).words for data in sets)
    flop = 2 * sum(map(_weights, members)) * words
    layers = sum(map(_layers, members))
    seconds = (LOADING if layers else STARTING) + words / 3e4
    memory, in_transformer = 2500 + 200 * len(members), 2 * LAYER_WEIGHTS * layers * words
    return TransformerCost(memory, 15, flop, seconds, WORD_MB * words, in_transformer)


class LabelText(MakesCorpus):
    """Parses unlabeled text with the teacher ensemble, to make pseudo-labels."""

    rule, activity = "label_text", "Teaching"
    team: EnsembleSpec
    data: Data
    revision: int = 1
    precision: Precision = "float32"
    filters: FilterSettings = FilterSettings()
    plugins: tuple[Plugin, ...] = ()  # filters

    def run(self, job: Job) -> None:
        is_filtered = self.plugins or self.filters != FilterSettings()
        trees = self._filtered(job) if is_filtered else self._parsed(job, self.team)
        write_conllu(job.out / CORPUS, track(trees, "sentences parsed"))

    def _parsed(
        self, job: Job, team: EnsembleSpec, confidences: bool = False
    ) -> Iterator[Sentence]:
        from treegraft.jobs import networks

        precision = precision_in(job, self.precision)
        ensemble = networks.ensemble_of(team, job.store, job.runner.device, precision)
        annotator = networks.annotator_of(ensemble, [self.data], job.store)
        temperature = (
            1.0 if confidences and ensemble.members[0].settings.decoder == "graph" else None
        )
        sentences, features = networks.sentences_with_features(self.data, job.store)
        return annotator.annotate(sentences, features, temperature=temperature)

    def _voters(self) -> list[EnsembleSpec]:
        members = self.team.members if self.filters.min_agreement else ()
        return [EnsembleSpec.of(member) for member in members]

    def _filtered(self, job: Job) -> Iterator[Sentence]:
        import numpy as np

        from treegraft.training.filters import only, trusted

        own = [plugin.load(job.store)() for plugin in self.plugins]
        trees = self._parsed(job, self.team, bool(own or self.filters.min_confidence))
        by_member = (self._parsed(job, voter) for voter in self._voters())
        kept = words = 0
        for tree, *votes in zip(trees, *by_member, strict=True):
            keep = np.array(trusted(tree, votes, self.filters), bool)
            for each in own if tree else ():
                keep &= each.keep(tree)
            kept, words = kept + keep.sum(), words + len(tree)
            yield only(tree, keep.tolist())
        if not kept:
            raise InputError(f"{job.store.label(job.ref)}: the filters keep no arc; loosen them")
        report(f"the filters keep {kept:,} of {words:,} arcs")

    def expected_size(self, store: Store) -> Size:
        return size_of(store, self.data.corpus)

    def cost(self, store: Store) -> Cost:
        cost = replace(parsing_cost(store, self.team, self.data), precision=self.precision)
        times = 2 if self.filters.min_agreement else 1
        return replace(cost, flop=times * cost.flop, in_transformer=times * cost.in_transformer)
