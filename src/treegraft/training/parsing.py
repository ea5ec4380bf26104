"""The training tasks of one ensemble member."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch

from treegraft.corpus.conllu import DEPREL, HEAD, UPOS
from treegraft.evaluation.scores import Verdict, judge_tree, tally, total
from treegraft.model.decoding.projectivity import is_projective
from treegraft.model.nn.batches import Batch, Dataset, group_by_length
from treegraft.model.nn.corpus import NO_TARGET, Corpus, Indices
from treegraft.model.nn.ensemble import Ensemble
from treegraft.model.nn.heads.tree import TreeHead
from treegraft.model.nn.inputs.features import FineTunedFeatures
from treegraft.model.nn.network import Network, blueprint_for
from treegraft.model.nn.objectives import MultitaskLoss
from treegraft.model.nn.precision import choose_precision, frozen_in_bfloat16
from treegraft.model.nn.transformer.respelling import enciphered, misspelt
from treegraft.settings import MemberSettings, ModelSettings
from treegraft.support.progress import report
from treegraft.training import loop
from treegraft.training.plugin_heads import add_heads
from treegraft.training.starting import Start


class Parsing(loop.Task):
    network: Network
    settings: MemberSettings

    def __init__(
        self,
        train: Sequence[Corpus],
        dev: Sequence[Corpus],
        settings: MemberSettings,
        start: Start | None = None,
        plugins: Sequence[type] = (),
    ) -> None:
        super().__init__(settings)
        self.dev = dev
        blueprint = blueprint_for(train, ModelSettings.part_of(settings))
        if start and settings.glosses_alone:  # no head could learn a new value
            blueprint = blueprint.model_copy(update={"vocabularies": start.blueprint.vocabularies})
        self.network = start.network_for(blueprint) if start else Network(blueprint)
        if self.network.tuned and not start:
            self.network.tuned.measure(train, np.random.default_rng(settings.seed))
        add_heads(self.network, plugins, train)
        self.loss = MultitaskLoss(self.network, settings, train, plugins)
        self.data = self.dataset(train)
        self.size = round(sum(c.passes * (len(c.heads) - len(c)) for c in train))

    @contextmanager
    def partly_frozen(self) -> Iterator[None]:
        """Freeze the weights that `frozen_layers` and `glosses_alone` exclude from training.

        Within this context, they are also left out of the network's `learnt` weights.
        """
        features, settings = self.network.tuned, self.settings
        if not features:
            yield
            return
        transformer, named = features.transformer, self.network.named_parameters()
        frozen = [w for name, w in named if settings.glosses_alone and ".glosses." not in name]
        if layers := min(settings.frozen_layers, len(transformer.blocks)):
            upper = {*transformer.blocks[layers:].parameters()}
            frozen += [weight for weight in transformer.parameters() if weight not in upper]
        frozen = [weight for weight in frozen if weight.requires_grad]
        transformer.store_states(layers)
        for weight in frozen:
            weight.requires_grad_(False)
        try:
            with frozen_in_bfloat16(transformer) if self._rounds_frozen else nullcontext():
                yield
        finally:
            transformer.store_states(0)
            for weight in frozen:
                weight.requires_grad_(True)

    @property
    def _rounds_frozen(self) -> bool:
        """Whether bfloat16 is only for the frozen layers under LoRA, as is fastest on a CPU."""
        has_lora = bool(self.network.tuned and self.settings.lora_rank)
        return has_lora and self.device.type == "cpu" and super().precision() == "bfloat16"

    def precision(self) -> str:
        return "float32" if self._rounds_frozen else super().precision()

    def dataset(self, corpora: Sequence[Corpus]) -> Dataset:
        objectives: list[Any] = list(self.loss.objectives)
        return Dataset(corpora, [*self.network.readers(), *objectives])

    def batches(self, rng: np.random.Generator) -> list[Indices]:
        limits, drawn = (
            (self.settings.batch_words, self.settings.batch_sentences),
            self.data.epoch(rng),
        )
        return [drawn[group] for group in group_by_length(self.data.lengths[drawn], *limits, rng)]

    def load(self, batch: Indices) -> Batch:
        return self.data.batch(batch).to(self.device)

    def forward(self, loaded: Batch) -> torch.Tensor:
        settings = self.settings
        if (
            self.training
            and settings.fine_tune
            and (settings.spelling_noise or settings.cipher_rate)
        ):
            rng = Random(int(torch.randint(2**62, ())))
            noisy = [self._noisy(words, rng) for words in loaded[FineTunedFeatures.name]]
            loaded = loaded.with_values(**{FineTunedFeatures.name: noisy})
        return self.loss(self.network, loaded, modelling=not self.settings.pipeline)

    def _noisy(self, words: Sequence[str], rng: Random) -> Sequence[str]:
        draw = rng.random() - self.settings.cipher_rate
        if draw < 0:
            return enciphered(words, rng)
        return misspelt(words, rng) if draw < self.settings.spelling_noise else words

    def dev_scores(self) -> dict[str, float]:
        """Return UAS and LAS over all dev words with a gold head, each set in its true language."""
        if not self.dev:
            return {}
        scores = total([tally(verdicts) for dev in self.dev for verdicts in self._judged(dev)])
        return {"UAS": scores.uas, "LAS": scores.las}

    def _judged(self, dev: Corpus) -> Iterator[list[Verdict]]:
        given = dev.without(UPOS) if self.settings.hidden_upos else dev
        # A transformer is most of the cost, and is no slower than it was in training.
        precision = self.settings.precision if self.settings.fine_tune else "float32"
        ensemble = Ensemble([self.network], precision=choose_precision(precision, self.device))
        relations = dev.columns[DEPREL]
        for index, prediction in enumerate(ensemble.predict(given, [TreeHead.name])):
            rows = dev.rows(index)
            heads = [None if head == NO_TARGET else head for head in dev.heads[rows][1:].tolist()]
            labels = [relations.values[number] for number in relations.ids[rows][1:]]
            yield judge_tree(heads, labels, prediction.cells[HEAD], prediction.cells[DEPREL])


class Pretraining(loop.Task):
    """The first stage of the pipeline mode: a parser's language-model objectives alone."""

    def __init__(self, parsing: Parsing) -> None:
        super().__init__(parsing.settings)
        self.network, self.loss, self.size = parsing.network, parsing.loss, parsing.size
        self.dev = parsing.dataset(parsing.dev)
        self._batches, self._load = parsing.batches, parsing.load
        self._dev_batches = group_by_length(self.dev.lengths, parsing.settings.batch_words)

    def batches(self, rng: np.random.Generator) -> list[Indices]:
        return self._batches(rng)

    def load(self, batch: Indices) -> Batch:
        return self._load(batch)

    def forward(self, loaded: Batch) -> torch.Tensor:
        return self.loss(self.network, loaded, parsing=False)

    @torch.no_grad()
    def dev_scores(self) -> dict[str, float]:
        """Return the weighted log-likelihood per word, with fixed masks and word orders."""
        with torch.random.fork_rng([self.device] if self.device.type == "cuda" else []):
            torch.manual_seed(self.settings.seed)
            batches = (self.dev.batch(group).to(self.device) for group in self._dev_batches)
            loss = sum(self.loss(self.network, batch, parsing=False).item() for batch in batches)
        return {"log-likelihood": -loss / int((self.dev.lengths - 1).sum())}


def train_member(
    train: Sequence[Corpus],
    dev: Sequence[Corpus],
    settings: MemberSettings,
    device: torch.device,
    state_file: Path | None = None,
    start: Start | None = None,
    stop: Callable[[], bool] = lambda: False,
    plugins: Sequence[type] = (),
    moments: dict[str, Any] | None = None,
) -> tuple[Network, dict[str, Any]]:
    """Train a member, and return its network from the best epoch on `dev` and a training record."""
    task = Parsing(train, dev, settings, start, plugins).to(device)
    report(f"training on {len(task.data.lengths):,} sentences, {task.size:,} words, on {device}")
    lifted = 0
    if settings.decoder != "graph":
        trees = (c.heads[c.rows(index)].tolist() for c in train for index in range(len(c)))
        lifted = sum(NO_TARGET not in heads and not is_projective(heads) for heads in trees)
        report(f"{lifted:,} non-projective trees are lifted to projective ones")
    about: dict[str, Any] = {"words": task.size, "lifted": lifted}
    if settings.pipeline and settings.models_language:
        stage = Pretraining(task)
        history = loop.train(stage, state_file and state_file.with_stem("pretraining"), stop)
        about["pretraining"] = loop.account(stage, history)["epochs"]
        torch.manual_seed(settings.seed)  # the same whether or not that stage was resumed
    with task.partly_frozen():
        history = loop.train(task, state_file, stop, moments)
    return task.network, about | loop.account(task, history)
