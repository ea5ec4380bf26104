"""A tagger of characters that finds the ends of words, tokens and sentences, and the language."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple
from unicodedata import category, east_asian_width, normalize

import numpy as np
import regex
import torch
from numpy.typing import NDArray
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from treegraft.corpus.lemma_rules import folded
from treegraft.nn.learner import Learner
from treegraft.record import Record
from treegraft.segment.cuts import SENTENCE, Expansion

Ids = NDArray[np.int64]
WIDTH = 64  # of each embedding
DROPOUT = 0.2
# The rows of the table: for characters and their runs of two and three, which are hashed, and for
# the small sets of properties.
GRAMS, PROPERTIES = (8191, 20_011, 16_381), 1024
CATEGORIES = "Lu Ll Lt Lm Lo Mn Mc Me Nd Nl No Pc Pd Ps Pe Pi Pf Po Sm Sc Sk So Zs Cc Cf".split()
KINDS = [regex.compile(rf"\p{{{name}}}") for name in ("STerm", "Term", "QMark", "Han", "Katakana")]
LONGEST, RANKS = 7, 12  # of the subwords that are looked up, and classes of their frequency
WINDOW, MARGIN, BATCH_WINDOWS = 256, 32, 64


class SegmenterBlueprint(Record):
    size: PositiveInt
    transformer: str | None  # whose subwords and embeddings it reads
    subword_size: int
    languages: tuple[str, ...]
    scripts: tuple[str, ...]  # those without spaces that it has learnt to cut
    expansions: tuple[Expansion, ...]


class Scores(NamedTuple):
    """Logits for each character."""

    cuts: Tensor  # for nothing, a word, a token, and a token with each expansion
    sentences: Tensor
    languages: Tensor  # the last stands for any other


class Subwords:
    """A transformer's vocabulary as a dictionary, and its embeddings. No layer of it is run."""

    def __init__(self, tokenizer: Any, model: Any) -> None:
        self.tokenizer, self.embeddings = tokenizer, model.get_input_embeddings().weight.detach()

    @cached_property
    def _ids(self) -> dict[str, int]:
        """Of each spelling the lowest, which is the commonest."""
        by_id = sorted(self.tokenizer.get_vocab().items(), key=lambda item: -item[1])
        return {piece.removeprefix("\u2581").removeprefix("##"): n for piece, n in by_id}

    def read(self, text: str) -> tuple[Ids, Ids]:
        """For each character, properties and three subwords.

        These are the one that the tokeniser puts it in, the character itself, and the longest that
        starts with it. The properties say how common those are that start or end there.
        """
        size, find = len(text), self._ids.get
        covering, place = np.zeros((2, size), np.int64)
        encoded = self.tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, split_special_tokens=True
        )
        for subword, (start, end) in zip(
            encoded["input_ids"], encoded["offset_mapping"], strict=True
        ):
            if end > start:
                covering[start:end], place[start:end] = subword, 0
                place[start] += 1
                place[end - 1] += 2
        starting, ending = np.zeros((2, LONGEST, size), np.int64)
        for n in range(min(LONGEST, size)):
            runs = (text[at : at + n + 1] for at in range(size - n))
            found = [find(normalize("NFKC", run), 0) for run in runs]
            starting[n, : size - n] = ending[n, n:] = found
        longest = starting[LONGEST - 1 - (starting[::-1] > 0).argmax(axis=0), np.arange(size)]
        ids = np.concatenate([starting, ending[1:]])
        ranks = np.where(ids > 0, np.clip(np.log2(ids + 1) - 6, 1, RANKS - 1), 0).astype(np.int64)
        properties = np.vstack([place, ranks]) + RANKS * np.arange(len(ranks) + 1)[:, None]
        return properties.T, np.stack([covering, starting[0], longest], axis=1)


@cache
def _character(character: str) -> tuple[int, int, int]:
    """Its code in lower case, and two rows for what Unicode says of it."""
    name = category(character)
    kind = next((n for n, pattern in enumerate(KINDS, 1) if pattern.match(character)), 0)
    wide = east_asian_width(character) in "WF"
    general = CATEGORIES.index(name) + 1 if name in CATEGORIES else 0
    return ord(folded(character)), 512 + general, 576 + 2 * kind + wide


def _rows(text: str) -> Ids:
    known = np.array(list(map(_character, text)), np.int64)
    rows, first, hashed = [known[:, 1], known[:, 2]], PROPERTIES, np.zeros(len(text), np.int64)
    for buckets in GRAMS:
        hashed = (np.append(0, hashed[:-1]) * 1_000_003 + known[:, 0]) % (2**31 - 1)
        rows.append(first + hashed % buckets)
        first += buckets
    return np.stack(rows, axis=1)


class SegmenterNetwork(Learner):
    def __init__(
        self, blueprint: SegmenterBlueprint, subwords: Callable[[], Subwords] | None
    ) -> None:
        """`subwords` is called when the first text is read."""
        super().__init__()
        self.blueprint, self.subwords, size = blueprint, subwords and cache(subwords), blueprint.size
        self.table = nn.EmbeddingBag(PROPERTIES + sum(GRAMS), WIDTH, mode="sum")
        nn.init.zeros_(self.table.weight)  # so a row that training never met says nothing
        if subwords:
            self.project = nn.Linear(blueprint.subword_size, WIDTH)
        self.mix = nn.Linear(WIDTH * (4 if subwords else 1), size)
        self.lstm = nn.LSTM(size, size, num_layers=2, batch_first=True, bidirectional=True)
        self.sizes = [SENTENCE + len(blueprint.expansions), 1, len(blueprint.languages) + 1]
        self.output = nn.Linear(2 * size, sum(self.sizes))

    def read(self, text: str) -> list[Ids]:
        """The inputs of `forward`, each `[character, id]`."""
        if not self.subwords:
            return [_rows(text)]
        properties, subwords = self.subwords().read(text)
        return [np.hstack([_rows(text), properties]), subwords]

    def forward(self, rows: Tensor, subwords: Tensor | None = None) -> Scores:
        """Over `[window, character, id]`. All windows are full, so there is no padding."""
        x = self.table(rows.flatten(0, 1)).unflatten(0, rows.shape[:2])
        if self.subwords and subwords is not None:
            embeddings = self.subwords().embeddings
            distinct, places = subwords.unique(return_inverse=True)
            read = embeddings[distinct.to(embeddings.device)].to(x)
            projected = self.project(functional.layer_norm(read, read.shape[1:]))
            x = torch.cat([x, functional.embedding(places, projected).flatten(2)], dim=2)
        states, _ = self.lstm(self.mix(self._dropped(x)))
        cuts, sentences, languages = self.output(self._dropped(states)).split(self.sizes, dim=2)
        return Scores(cuts, sentences[..., 0], languages)

    def _dropped(self, x: Tensor) -> Tensor:
        """The same features throughout a window, which takes few random numbers."""
        return x * functional.dropout(torch.ones_like(x[:, :1]), DROPOUT, self.training)

    def run(self, windows: Sequence[Sequence[Ids]]) -> Scores:
        parts = zip(*windows, strict=True)
        return self(*(torch.from_numpy(np.stack(part)).to(self.device) for part in parts))

    @torch.inference_mode()
    def score(self, text: str) -> Scores:
        """For a text of any length but 0, in overlapping windows."""
        inputs, step, last = self.read(text), WINDOW - 2 * MARGIN, max(0, len(text) - WINDOW)
        starts = [*range(0, last, step), last]
        borders = [0, *(start + MARGIN for start in starts[1:]), len(text)]
        kept = []
        for first in range(0, len(starts), BATCH_WINDOWS):
            batch = starts[first : first + BATCH_WINDOWS]
            scores = self.run([[ids[at : at + WINDOW] for ids in inputs] for at in batch])
            for row, at in enumerate(batch):
                part = slice(borders[first + row] - at, borders[first + row + 1] - at)
                kept.append([each[row, part] for each in scores])
        return Scores(*(torch.cat(parts).cpu() for parts in zip(*kept, strict=True)))
