"""What one member of an ensemble learns."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from treegraft.corpus.conllu import universal_relation
from treegraft.decoding.projectivity import is_projective
from treegraft.model.batches import Batch, Dataset, group_by_length
from treegraft.model.corpus import Corpus, Indices, check_vectors
from treegraft.model.ensemble import Ensemble
from treegraft.model.network import Blueprint, Network
from treegraft.model.objectives import MultitaskLoss
from treegraft.model.vocabulary import Vocabularies, by_frequency, count_values
from treegraft.progress import report
from treegraft.settings import MemberSettings, ModelSettings
from treegraft.training import loop


class Parsing(loop.Task):
    network: Network
    settings: MemberSettings

    def __init__(
        self, train: Sequence[Corpus], dev: Sequence[Corpus], settings: MemberSettings
    ) -> None:
        super().__init__(settings)
        self.dev = dev
        self.network = Network(_blueprint(train, ModelSettings.part_of(settings)))
        for corpus in train:
            check_vectors(corpus, self.network.blueprint.vector_size)
        counts = count_values(corpus.forms for corpus in train if corpus.modelled)
        self.lm_words = by_frequency(counts, at_least=2)[: settings.masked_lm_vocabulary]
        self.data = self.dataset(train)
        self.loss = MultitaskLoss(self.network, settings, len(self.lm_words))
        self.size = int((self.data.lengths - 1).sum())

    def dataset(self, corpora: Sequence[Corpus]) -> Dataset:
        return Dataset(corpora, self.network.blueprint.vocabularies, self.settings, self.lm_words)

    def batches(self, rng: np.random.Generator) -> list[Indices]:
        limits = self.settings.batch_words, self.settings.batch_sentences
        return group_by_length(self.data.lengths, *limits, rng)

    def load(self, batch: Indices) -> Batch:
        return self.data.batch(batch).to(self.device)

    def forward(self, loaded: Batch) -> torch.Tensor:
        return self.loss(self.network, loaded, modelling=not self.settings.pipeline)

    def dev_scores(self) -> dict[str, float]:
        """Over all dev sets' words, each set read in its true language."""
        hits = np.concatenate([self._hits(corpus) for corpus in self.dev], axis=1)
        return dict(zip(("UAS", "LAS"), (100 * hits.mean(axis=1)).tolist(), strict=True))

    def _hits(self, dev: Corpus) -> np.typing.NDArray[np.bool_]:
        trees = Ensemble([self.network]).predict(dev)
        is_word = dev.forms.ids != 0
        gold = np.array([universal_relation(name) for name in dev.relations.values])
        attached = np.concatenate([heads for heads, _ in trees]) == dev.heads[is_word]
        labels = np.array([universal_relation(name) for _, names in trees for name in names])
        return np.stack([attached, attached & (labels == gold[dev.relations.ids[is_word]])])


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
        """The weighted log-likelihood of a word, with the same masks and orders each epoch."""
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
) -> tuple[Network, dict[str, Any]]:
    """The network as it was after its best epoch on `dev`, and an account of its training."""
    task = Parsing(train, dev, settings).to(device)
    report(f"training on {len(task.data.lengths):,} sentences, {task.size:,} words, on {device}")
    lifted = 0
    if task.network.transitions:
        trees = (corpus.heads[corpus.rows(i)] for corpus in train for i in range(len(corpus)))
        lifted = sum(not is_projective(heads.tolist()) for heads in trees)
        report(f"{lifted:,} non-projective trees are lifted to projective ones")
    about: dict[str, Any] = {"words": task.size, "lifted": lifted}
    if settings.pipeline and settings.models_language:
        stage = Pretraining(task)
        history = loop.train(stage, state_file and state_file.with_stem("pretraining"))
        about["pretraining"] = loop.account(stage, history)["epochs"]
        torch.manual_seed(settings.seed)  # the same whether or not that stage was resumed
    return task.network, about | loop.account(task, loop.train(task, state_file))


def _blueprint(train: Sequence[Corpus], settings: ModelSettings) -> Blueprint:
    vectors, source = train[0].vectors, settings.frozen_features
    return Blueprint(
        settings=settings,
        vector_size=vectors.shape[1] if settings.word_vectors and vectors is not None else 0,
        feature_size=train[0].features[source].shape[1] if source else 0,
        vocabularies=Vocabularies.of(train, settings),
    )
