"""A transformer's features. They depend on the whole sentence, so they are not in `INPUTS`."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from treegraft.model.nn.batches import Batch, Dataset, Reader, Selection
from treegraft.model.nn.corpus import Corpus, release, statistics_of
from treegraft.model.nn.inputs.base import Input
from treegraft.model.nn.inputs.glosses import GlossMixer, read_glosses
from treegraft.model.nn.part import Blueprint
from treegraft.model.nn.sizes import uncounted
from treegraft.model.nn.transformer.low_rank import add_low_rank
from treegraft.model.nn.transformer.words import Transformer
from treegraft.settings import FeatureSource

TYPICAL_SENTENCES = 300  # whose features stand for all the training data's
REMEMBERED = 4  # sentences


def _standardised(features: Tensor, statistics: Tensor) -> Tensor:
    mean, deviation = statistics[..., None, :].unbind(-3)
    features = (features - mean) / deviation
    features[:, 0] = 0  # the summary token is far from any word's mean
    return features


class StoredFeatures(Input):
    """A frozen transformer's features, which each corpus supplies along with their statistics."""

    name, setting = "features", "frozen_features"

    def __init__(self, source: FeatureSource, size: int, standardise: bool) -> None:
        super().__init__()
        self.source, self.size, self.standardise = source, size, standardise

    @classmethod
    def build(cls, blueprint: Blueprint) -> Self:
        settings = blueprint.settings
        assert settings.frozen_features
        return cls(settings.frozen_features, blueprint.feature_size, settings.standardise)

    def reader(self, data: Dataset) -> Reader:
        return self._read

    def _read(self, selection: Selection) -> dict[str, Any]:
        padded = np.zeros((*selection.rows.shape, self.size), np.float16)
        for row, (corpus, index) in enumerate(selection.sentences):
            features = corpus.features[self.source][corpus.rows(index)]
            padded[row, : len(features)] = features
        for corpus in {id(corpus): corpus for corpus, _ in selection.sentences}.values():
            release(corpus.features[self.source])
        if not self.standardise:
            return {self.name: padded}
        statistics = [corpus.statistics[self.source] for corpus, _ in selection.sentences]
        return {self.name: padded, "statistics": np.stack(statistics)}

    def forward(self, batch: Batch) -> Tensor:
        features = batch[self.name].float()
        return _standardised(features, batch["statistics"]) if self.standardise else features


class FineTunedFeatures(Input):
    """The features of a transformer that is fine-tuned with the network."""

    name, setting = "sentences", "fine_tune"
    statistics: Tensor | None  # the same for all languages

    def __init__(self, transformer: Transformer, standardise: bool, glosses: bool) -> None:
        super().__init__()
        self.transformer, self.size = transformer, transformer.size
        self.register_buffer("statistics", torch.ones(2, self.size) if standardise else None)
        self.glosses = GlossMixer(self.size) if glosses else None
        self._of_sentence: Callable[[tuple[str, ...], bool], Tensor] | None = None

    def remember_sentences(self) -> None:
        """Cache the features of the last few single sentences. Call this only after training.

        An editor parses the same sentence again after each edit.
        """
        transformer = self.transformer
        self._of_sentence = lru_cache(REMEMBERED)(
            lambda words, glossed: transformer((), [words]) if glossed else transformer([words])
        )

    @classmethod
    def build(cls, blueprint: Blueprint) -> Self:
        settings = blueprint.settings
        assert settings.feature_source
        with uncounted():
            transformer = Transformer(
                settings.feature_source,
                respell=settings.respell,
                legacy=blueprint.legacy_transformer,
            )
        transformer.freeze_below(settings.fine_tune_from)
        if settings.lora_rank:
            add_low_rank(transformer, settings.lora_rank, settings.gloss_rank)
            # LoRA's few weights need no attention dropout, which rules out the fused attention.
            transformer.model.config.attention_probs_dropout_prob = 0.0
        return cls(transformer, settings.standardise, bool(settings.gloss_rank))

    def measure(self, corpora: Sequence[Corpus], rng: np.random.Generator) -> None:
        """Estimate the features' mean and standard deviation on a sample, before any training."""
        if self.statistics is not None:
            everything = [(corpus, index) for corpus in corpora for index in range(len(corpus))]
            drawn = rng.permutation(len(everything))[:TYPICAL_SENTENCES]
            sentences = [
                corpus.words(index) for corpus, index in map(everything.__getitem__, drawn)
            ]
            starts = np.cumsum([0, *(len(words) + 1 for words in sentences)])
            found = statistics_of(self.transformer.eval().embed_sentences(sentences), starts)
            self.statistics.copy_(torch.from_numpy(found))

    def reader(self, data: Dataset) -> Reader:
        def read(selection: Selection) -> dict[str, Any]:
            if not self.glosses:
                return {self.name: [corpus.words(index) for corpus, index in selection.sentences]}
            sentences, glosses = read_glosses(selection)
            return {self.name: sentences, **glosses}

        return read

    def forward(self, batch: Batch) -> Tensor:
        sentences, glosses = batch[self.name], batch["glosses"] if self.glosses else []
        if self._of_sentence and len(sentences) == 1:
            readings = [(sentences[0], False), *((words, True) for words in glosses)]
            rows = torch.cat([self._of_sentence(tuple(words), kind) for words, kind in readings])
        else:
            rows = self.transformer(sentences, glosses)
        each = rows.split([len(words) + 1 for words in [*sentences, *glosses]])
        features = self._padded(each[: len(sentences)])
        if self.glosses and glosses:
            return self.glosses(features, self._padded(each[len(sentences) :]), batch)
        return features

    def _padded(self, sentences: Sequence[Tensor]) -> Tensor:
        features = pad_sequence(list(sentences), batch_first=True)
        return features if self.statistics is None else _standardised(features, self.statistics)
