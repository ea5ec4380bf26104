"""Corpora in one member's vocabulary, cut into padded batches of similar length."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
import torch
from torch import Tensor

from treegraft.model.corpus import Column, Corpus, Indices, release
from treegraft.model.device import send
from treegraft.model.vocabulary import (
    OTHER_RELATION,
    UNKNOWN,
    Vocabularies,
    affixes_of,
    count_values,
    label_of,
    numbered,
)
from treegraft.settings import ModelSettings

MAX_SPELLING = 32  # of a longer word, the character CNN sees both ends
NO_CHARACTER = -1
MAX_ARCS = 2_000_000  # padded word pairs in a batch, unless one sentence has more


@dataclass(frozen=True)
class Batch:
    """What depends only on a word's form is given once for each of the batch's types."""

    lengths: Tensor  # [batch], with ROOT
    types: Tensor  # [batch, position]
    words: Tensor  # [type]
    singletons: Tensor  # [type]: occurs once in the whole data set
    spellings: Tensor  # [type, character]
    affixes: Tensor | None  # [type, affix]
    vectors: Tensor | None  # [type, size]
    tags: Tensor  # [batch, position]
    languages: Tensor  # [batch]
    features: Tensor | None  # [batch, position, size], from a frozen transformer
    statistics: Tensor | None  # [batch, 2, size], to standardise them with
    sentences: Sequence[Sequence[str]]  # for a transformer that is fine-tuned
    heads: Tensor  # [batch, position]
    relations: Tensor  # [batch, position]
    lm_targets: Tensor  # [batch, position]
    weights: Tensor  # [batch], in the parsing loss
    modelled: Tensor  # [batch]: counts in the language-model objectives
    sent_from: "Batch | None" = None

    @property
    def host(self) -> "Batch":
        """The same on the CPU, where reading a value does not wait for a GPU."""
        return self.sent_from or self

    @property
    def present(self) -> Tensor:
        """`[batch, position]`: ROOT and the words, but not the padding."""
        return torch.arange(self.types.shape[1], device=self.types.device) < self.lengths[:, None]

    @property
    def is_word(self) -> Tensor:
        mask = self.present
        mask[:, 0] = False
        return mask

    def to(self, device: torch.device) -> "Batch":
        if device.type == "cpu":
            return self
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        for name, value in values.items():
            if isinstance(value, Tensor):
                values[name] = send(value, device)
        return replace(replace(self, **values), sent_from=self)


class Dataset:
    """The rows of several corpora, end to end. Equal forms in two corpora are two types."""

    def __init__(
        self,
        corpora: Sequence[Corpus],
        vocabularies: Vocabularies,
        settings: ModelSettings,
        lm_words: Sequence[str] = (),
    ) -> None:
        self._settings = settings
        self._sentences = [(corpus, index) for corpus in corpora for index in range(len(corpus))]
        self.lengths = np.concatenate([corpus.lengths for corpus in corpora])
        self._starts = np.cumsum(self.lengths) - self.lengths

        forms: list[str] = []
        types = []
        for corpus in corpora:
            types.append(corpus.forms.ids + len(forms))
            forms += corpus.forms.values
        self._types = np.concatenate(types)
        counts = count_values(corpus.forms for corpus in corpora)
        self._singletons = np.array([counts[form] == 1 for form in forms])
        self._words = _ids(forms, numbered(vocabularies.words))
        self._lm_targets = _ids(forms, numbered(lm_words))
        self._spellings = _spell(forms, numbered(vocabularies.characters))
        self._affixes = None
        if settings.affix_size:
            affixes = numbered(vocabularies.affixes)
            self._affixes = np.stack([_ids(affixes_of(form), affixes) for form in forms])
        vectors = [corpus.vectors for corpus in corpora if corpus.vectors is not None]
        self._vectors = np.concatenate(vectors) if settings.word_vectors else None

        tags, labels = numbered(vocabularies.tags), numbered(vocabularies.relations, start=0)
        self._tags = np.concatenate([_ids(c.tags.values, tags)[c.tags.ids] for c in corpora])
        languages = _ids([c.language for c in corpora], numbered(vocabularies.languages))
        self._languages = np.repeat(languages, [len(corpus) for corpus in corpora])
        self._heads = np.concatenate([corpus.heads for corpus in corpora])
        self._relations = np.concatenate([self._labels(c.relations, labels) for c in corpora])
        self._relations[self._relations == 0] = labels.get(OTHER_RELATION, 0)
        self._relations[self._heads == 0] = 0  # the root's, and no other word's

    def _labels(self, relations: Column, known: Mapping[str, int]) -> Indices:
        names = [label_of(relation, self._settings) for relation in relations.values]
        return _ids(names, known)[relations.ids]

    def batch(self, indices: Indices) -> Batch:
        lengths = self.lengths[indices]
        positions = np.arange(lengths.max())
        # Padding repeats the sentence's ROOT row.
        rows = self._starts[indices, None] + positions * (positions < lengths[:, None])
        types, local_types = np.unique(self._types[rows], return_inverse=True)
        spellings = self._spellings[types]
        spellings = spellings[:, : max(1, (spellings != NO_CHARACTER).sum(axis=1).max())]
        sentences = [self._sentences[index] for index in indices]
        tensor = torch.from_numpy
        return Batch(
            lengths=tensor(lengths),
            types=tensor(local_types.reshape(rows.shape)),
            words=tensor(self._words[types]),
            singletons=tensor(self._singletons[types]),
            spellings=tensor(spellings).long(),
            affixes=None if self._affixes is None else tensor(self._affixes[types]),
            vectors=None if self._vectors is None else tensor(self._vectors[types]),
            tags=tensor(self._tags[rows]),
            languages=tensor(self._languages[indices]),
            features=self._features(sentences, len(positions)),
            statistics=self._statistics(sentences),
            sentences=[c.words(i) for c, i in sentences] if self._settings.fine_tune else [],
            heads=tensor(self._heads[rows]),
            relations=tensor(self._relations[rows]),
            lm_targets=tensor(self._lm_targets[self._types[rows]]),
            weights=torch.tensor([corpus.weight for corpus, _ in sentences], dtype=torch.float32),
            modelled=torch.tensor([corpus.modelled for corpus, _ in sentences]),
        )

    def _features(self, sentences: Sequence[tuple[Corpus, int]], length: int) -> Tensor | None:
        if (source := self._settings.frozen_features) is None:
            return None
        parts = [corpus.features[source][corpus.rows(index)] for corpus, index in sentences]
        padded = np.zeros((len(parts), length, parts[0].shape[1]), np.float16)
        for row, part in enumerate(parts):
            padded[row, : len(part)] = part
        for corpus in {id(corpus): corpus for corpus, _ in sentences}.values():
            release(corpus.features[source])
        return torch.from_numpy(padded)

    def _statistics(self, sentences: Sequence[tuple[Corpus, int]]) -> Tensor | None:
        if not (self._settings.standardise and (source := self._settings.frozen_features)):
            return None
        return torch.from_numpy(np.stack([corpus.statistics[source] for corpus, _ in sentences]))


def group_by_length(
    lengths: Indices,
    max_rows: int,
    max_sentences: int | None = None,
    rng: np.random.Generator | None = None,
) -> list[Indices]:
    """Batches of similar length, budgeted by padded size. With `rng`, new ones in a new order."""
    jitter = rng.uniform(0.9, 1.1, len(lengths)) if rng else 1
    groups = list(
        _cut(np.argsort(lengths * jitter, kind="stable"), lengths, max_rows, max_sentences)
    )
    return [groups[index] for index in rng.permutation(len(groups))] if rng else groups


def _cut(
    order: Indices, lengths: Indices, max_rows: int, max_sentences: int | None
) -> Iterator[Indices]:
    start = longest = 0
    for end, length in enumerate(lengths[order].tolist()):
        longest = max(longest, length)
        rows = (end - start + 1) * longest
        full = rows > max_rows or rows * longest > MAX_ARCS or end - start == max_sentences
        if full and end > start:
            yield order[start:end]
            start, longest = end, length
    if len(order):
        yield order[start:]


def _ids(values: Sequence[str], known: Mapping[str, int]) -> Indices:
    return np.array([known.get(value, UNKNOWN) for value in values], np.int64)


def _spell(forms: Sequence[str], known: Mapping[str, int]) -> np.typing.NDArray[np.int32]:
    spellings = np.full((len(forms), MAX_SPELLING), NO_CHARACTER, np.int32)
    for row, form in enumerate(forms):
        if len(form) > MAX_SPELLING:
            form = form[: MAX_SPELLING // 2] + form[-MAX_SPELLING // 2 :]
        spellings[row, : len(form)] = [known.get(character, UNKNOWN) for character in form]
    return spellings
