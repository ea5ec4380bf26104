"""Sentences as flat arrays. These depend on no vocabulary, so an ensemble's members share them."""

import mmap
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Self
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from treegraft.corpus.conllu import Sentence
from treegraft.errors import InputError
from treegraft.settings import FeatureSource
from treegraft.vectors.table import Matrix, Vectors

Indices = NDArray[np.int64]
Features = NDArray[np.float16]  # [row, feature]
Statistics = NDArray[np.float32]  # [mean or standard deviation, feature] in one language


@dataclass(frozen=True)
class Column:
    """A string for each row, as an index into `values`. Index 0 belongs to ROOT."""

    values: list[str]
    ids: Indices

    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.ids, minlength=len(self.values))
        return dict(zip(self.values[1:], counts[1:].tolist(), strict=True))


class _ColumnBuilder:
    def __init__(self) -> None:
        self._index: dict[str, int] = defaultdict(count(1).__next__)
        self._ids = array("q")

    def add(self, values: Iterable[str]) -> None:
        self._ids.append(0)
        self._ids.extend(map(self._index.__getitem__, values))

    def build(self) -> Column:
        return Column(["", *self._index], np.asarray(self._ids))


@dataclass(frozen=True)
class Corpus:
    """Sentences of one language. Each takes a row for ROOT and then a row for each word."""

    starts: Indices  # [sentence + 1]
    forms: Column
    tags: Column
    relations: Column
    heads: Indices
    vectors: Matrix | None  # a row for each of `forms.values`
    features: Mapping[FeatureSource, Features] = field(default_factory=dict)
    weight: float = 1.0  # of these trees in the parsing loss
    language: str = ""  # named only for a parser of several
    modelled: bool = True  # whether the language-model objectives learn from it
    statistics: Mapping[FeatureSource, Statistics] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        sentences: Iterable[Sentence],
        vectors: Vectors | None = None,
        features: Mapping[FeatureSource, Features] | None = None,
        weight: float = 1.0,
        language: str = "",
        modelled: bool = True,
        statistics: Mapping[FeatureSource, Statistics] | None = None,
    ) -> Self:
        """A sentence without a tree gets a chain, so that every loss is defined on it."""
        forms, tags, relations = _ColumnBuilder(), _ColumnBuilder(), _ColumnBuilder()
        starts, heads = [0], array("q")
        for sentence in sentences:
            forms.add(normalize("NFC", form) for form in sentence.forms)
            tags.add(sentence.tags)
            relations.add(sentence.relations)
            heads.extend([0, *(i if h is None else h for i, h in enumerate(sentence.heads))])
            starts.append(len(heads))
        words = forms.build()
        looked_up = vectors.lookup(words.values) if vectors else None
        columns = words, tags.build(), relations.build(), np.asarray(heads)
        roles = weight, language, modelled, statistics or {}
        return cls(np.array(starts), *columns, looked_up, features or {}, *roles)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> Indices:
        """With ROOT."""
        return np.diff(self.starts)

    def rows(self, sentence: int) -> slice:
        return slice(self.starts[sentence], self.starts[sentence + 1])

    def words(self, sentence: int) -> list[str]:
        return [self.forms.values[index] for index in self.forms.ids[self.rows(sentence)][1:]]


def check_vectors(corpus: Corpus, size: int) -> None:
    """`size` is that of the vectors that a member was built for; 0 if it uses none."""
    if size and corpus.vectors is not None and corpus.vectors.shape[1] != size:
        raise InputError(
            f"this language's word vectors have {corpus.vectors.shape[1]} dimensions, and the "
            f"source's {size}; all languages' vectors must lie in one space"
        )


def release(features: Features) -> None:
    """Unmap what was read of a file, or all of it would soon count as the job's own memory."""
    if isinstance(mapping := features.base, mmap.mmap) and hasattr(mapping, "madvise"):
        mapping.madvise(mmap.MADV_DONTNEED)


def statistics_of(features: Features, starts: Indices) -> Statistics:
    """Over the words, without ROOT. It reads the features a part at a time."""
    is_word = np.ones(len(features), bool)
    is_word[starts[:-1]] = False
    sums = np.zeros((2, features.shape[1]))
    for start in range(0, len(features), 10_000):
        rows = features[start : start + 10_000][is_word[start : start + 10_000]].astype(float)
        sums += rows.sum(axis=0), np.square(rows).sum(axis=0)
        release(features)
    mean, square = sums / is_word.sum()
    return np.stack([mean, np.sqrt(np.maximum(square - mean**2, 1e-4))]).astype(np.float32)
