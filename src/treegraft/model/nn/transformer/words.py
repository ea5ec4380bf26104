"""A feature for each word from a pretrained transformer, and its summary token for ROOT."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from treegraft.model.nn.batches import group_by_length
from treegraft.model.nn.corpus import Corpus, Features
from treegraft.model.nn.device import send
from treegraft.model.nn.fast import int8
from treegraft.model.nn.precision import limit_onednn_caches
from treegraft.model.nn.transformer.low_rank import reading_glosses
from treegraft.model.nn.transformer.pretrained import load_pretrained
from treegraft.model.nn.transformer.respelling import romanised, without_marks
from treegraft.model.nn.transformer.xlmr import XLMR
from treegraft.settings import FeatureSource
from treegraft.support.errors import InputError
from treegraft.support.progress import show_detail

BATCH_SUBWORDS = 4096  # with padding
CPU_SUBWORDS = 512  # in parsing; more take memory, and are no faster
SHATTERED = 2  # strip a word's diacritics if that saves at least this many subwords
PART_WORDS = 20_000
MAX_WINDOW = 512
STORED_WINDOWS = 4000
MADE_UP_WINDOWS = (4, 12, 24, 36, 48)  # their lengths
Weights = Mapping[str, Tensor]
_States = tuple[Tensor, Tensor]  # after some layers, and the sum of the chosen ones so far


class _Text(NamedTuple):
    """What the transformer reads at once."""

    subwords: tuple[int, ...]  # with the special tokens
    glossed: bool = False  # they spell glosses, which have adapters of their own


@dataclass(frozen=True)
class _Window:
    """Part of a sentence. Each subword counts in just one window: where it is most central."""

    text: _Text
    positions: list[int]  # of the subwords that count
    rows: list[int]  # the output row that each of those subwords adds to


class Transformer(nn.Module):
    """A pretrained transformer that gives each word the mean of its subwords' hidden states.

    The mean is also over the chosen layers. Later layers are not loaded.
    """

    def __init__(
        self,
        source: FeatureSource,
        changed: Weights | None = None,
        respell: bool = False,
        legacy: bool = False,
    ) -> None:
        """Load the transformer, with the fine-tuned weights `changed` if the source is `tuned`.

        `legacy` gives the features that models of formats 1 and 2 were trained on: a byte-level
        tokeniser sees no space between words, and the top layer passes through any final norm.
        For BERT and XLM-R it changes nothing.
        """
        super().__init__()
        limit_onednn_caches()
        self.tokeniser, self.model = load_pretrained(source.transformer, max(source.layers))
        self._space = "" if legacy else self.tokeniser.space_before_words()
        if legacy and len(self.blocks) == max(source.layers) + 1:
            del self.blocks[max(1, *source.layers) :]
        self.model.get_input_embeddings().requires_grad_(False)
        if changed and self.load_state_dict(changed, strict=False).unexpected_keys:
            raise InputError(f"the tuned weights are not those of '{source.transformer}'")
        self.layers, self.respell = source.layers, respell
        self.size: int = self.model.config.hidden_size
        self._batch_subwords = BATCH_SUBWORDS
        self._frozen, self._stored = 0, dict[_Text, Tensor]()
        self._prefix, self._suffix = self.tokeniser.special_tokens()
        if self.tokeniser.summary not in self._prefix + self._suffix:
            raise InputError(f"'{source.transformer}' has no [CLS] token to stand for ROOT")
        self._window = min(MAX_WINDOW, self.tokeniser.limit) - len(self._prefix + self._suffix)

    @property
    def blocks(self) -> nn.ModuleList:
        return next(part for part in self.modules() if isinstance(part, nn.ModuleList))

    def store_states(self, layers: int) -> None:
        """Cache the output of the first `layers` in training, while those layers are frozen.

        A sentence then need pass through them only once. 0 turns the cache off. Only `XLMR` can
        start from such states.
        """
        self._frozen = layers if isinstance(self.model, XLMR) else 0
        self._stored = {}

    def freeze_below(self, layer: int) -> None:
        """Freeze everything below `layer`, counting from 1. Word embeddings are always frozen."""
        if layer:
            self.requires_grad_(False)
            self.blocks[layer - 1 :].requires_grad_(True)

    def quantise(self) -> None:
        """Quantise the linear layers to int8.

        Calibration uses random text, so that no sentence affects another. Subword ids are ordered
        roughly by frequency, so they are drawn by Zipf's law.
        """
        rng, known = np.random.default_rng(0), len(self.model.get_input_embeddings().weight)
        drawn = (known ** rng.random(min(n, self._window)) for n in MADE_UP_WINDOWS)
        texts = [_Text((*self._prefix, *ids.astype(int).tolist(), *self._suffix)) for ids in drawn]
        int8.quantise_linear_layers(self.eval(), lambda: self._run(texts))

    def changed_weights(self) -> Weights:
        """Return the trainable weights in float16, which is far finer than what tuning changes."""
        named = self.named_parameters()
        return {name: w.detach().to("cpu", torch.float16) for name, w in named if w.requires_grad}

    def forward(
        self, sentences: Sequence[Sequence[str]], glosses: Sequence[Sequence[str]] = ()
    ) -> Tensor:
        """Return `[row, feature]`: for each sentence a row for ROOT, then one for each word.

        `glosses` are further sentences, which are read with the adapters for glosses.
        """
        if sentences and glosses and not (self.training and isinstance(self.model, XLMR)):
            return torch.cat([self(sentences), self((), glosses)])
        windows: list[_Window] = []
        first_row = 0
        for number, words in enumerate([*sentences, *glosses]):
            windows += self._windows(words, first_row, glossed=number >= len(sentences))
            first_row += len(words) + 1
        device = self.model.device
        sums = torch.zeros(first_row, self.size, device=device)
        limit = CPU_SUBWORDS if device.type == "cpu" and not self.training else BATCH_SUBWORDS
        lengths = np.array([len(window.text.subwords) for window in windows])
        groups = group_by_length(lengths, min(limit, self._batch_subwords))
        has_long = len(windows) > len(sentences) + len(glosses) and not self.training
        for number, group in enumerate(groups, 1):
            if has_long:
                show_detail(f"long sentence: part {number} of {len(groups)}")
            batch = [windows[index] for index in group]
            states = self._run([window.text for window in batch])
            starts = np.cumsum(lengths[group]) - lengths[group]
            places = [
                s + p for s, w in zip(starts.tolist(), batch, strict=True) for p in w.positions
            ]
            rows = [row for window in batch for row in window.rows]
            sources, targets = send(torch.tensor([places, rows]), device)
            sums.index_add_(0, targets, states.index_select(0, sources).float())
        counts = np.bincount([row for window in windows for row in window.rows])
        return sums / send(torch.from_numpy(counts), device)[:, None]

    def _adapters_for(self, texts: Sequence[_Text]) -> AbstractContextManager[None]:
        glossed = [text.glossed for text in texts]
        if len(set(glossed)) == 1:
            return reading_glosses(glossed[0])
        rows = np.repeat(glossed, [len(text.subwords) for text in texts])
        return reading_glosses(send(torch.from_numpy(rows), self.model.device)[:, None])

    def _run(self, texts: Sequence[_Text]) -> Tensor:
        """Return the chosen layers' mean `[subword, feature]`, for all the texts end to end."""
        ids, mask, real = self._padded(texts)
        if not isinstance(self.model, XLMR):
            with self._adapters_for(texts):
                output = self.model(input_ids=ids, attention_mask=mask, output_hidden_states=True)
            total = torch.stack([output.hidden_states[layer] for layer in self.layers]).sum(dim=0)
            return total.flatten(0, 1).index_select(0, real) / len(self.layers)
        frozen = self._frozen if self.training else 0
        start = self._frozen_states(texts) if frozen else self._embedded(ids, real)
        with self._adapters_for(texts):
            return self._through(slice(frozen, None), start, mask, real)[1] / len(self.layers)

    def _padded(self, texts: Sequence[_Text]) -> tuple[Tensor, Tensor, Tensor]:
        """Return the padded ids, the attention mask, and the flat indices of the real subwords."""
        ids = [torch.tensor(text.subwords) for text in texts]
        padded = pad_sequence(ids, batch_first=True, padding_value=self.tokeniser.padding)
        mask = pad_sequence([torch.ones_like(window) for window in ids], batch_first=True)
        real = send(mask.flatten().nonzero()[:, 0], self.model.device)
        padded, mask = send(torch.stack([padded, mask]), self.model.device)
        return padded, mask, real

    def _embedded(self, ids: Tensor, real: Tensor) -> _States:
        x = self.model.embedded(ids, real)
        return x, x * self.layers.count(0)

    def _through(self, layers: slice, start: _States, mask: Tensor, real: Tensor) -> _States:
        x, total = start
        each = self.model.states_after(layers, x, mask, real)
        for layer, x in enumerate(each, layers.start + 1):
            if layer in self.layers:
                total = total.add(x, alpha=self.layers.count(layer))
        return x, total

    @torch.no_grad()
    def _frozen_states(self, texts: Sequence[_Text]) -> _States:
        found = {text: self._stored[text] for text in texts if text in self._stored}
        if new := [text for text in dict.fromkeys(texts) if text not in found]:
            ids, mask, real = self._padded(new)
            self.model.eval()
            with self._adapters_for(new):
                start = self._embedded(ids, real)
                states = self._through(slice(0, self._frozen), start, mask, real)
            self.model.train()
            parts = torch.stack(states).half().split([len(text.subwords) for text in new], dim=1)
            found |= zip(new, parts, strict=True)
            if len(self._stored) < STORED_WINDOWS:
                self._stored |= found
        # Autocast to bfloat16 refuses to join tensors of float16.
        x, total = torch.cat([found[text].float() for text in texts], dim=1)
        return x, total

    def _subwords(self, word: str) -> tuple[int, ...]:
        return self.tokeniser.subwords(self._space + word)

    def _respelt(self, word: str) -> tuple[int, ...]:
        """Return a word's subwords, respelling the word if the tokeniser handles it badly.

        Diacritics are stripped if that saves `SHATTERED` subwords, or if a subword is unknown. If
        one is still unknown, the word is romanised.
        """
        unknown, subwords = self.tokeniser.unknown, self._subwords(word)
        if (len(subwords) > SHATTERED or unknown in subwords) and (
            bare := without_marks(word)
        ) != word:
            fewer = self._subwords(bare)
            if unknown in subwords or len(fewer) <= len(subwords) - SHATTERED:
                subwords = fewer
        return self._subwords(romanised(word)) if unknown in subwords else subwords

    def _windows(self, words: Sequence[str], root_row: int, glossed: bool) -> Iterator[_Window]:
        by_word = map(self._respelt if self.respell else self._subwords, words)
        subwords, rows = list[int](), []
        for row, pieces in enumerate(by_word, root_row + 1):
            pieces = pieces or (self.tokeniser.unknown,)  # U+200B, for one, gives none
            subwords += pieces
            rows += [row] * len(pieces)

        done = 0
        while done < len(subwords):
            margin = self._window // 4
            start = max(0, min(done - margin, len(subwords) - self._window))
            end = start + self._window
            until = len(subwords) if end >= len(subwords) else end - margin
            ids = self._prefix + subwords[start:end] + self._suffix
            shift = len(self._prefix) - start
            positions = list(range(done + shift, until + shift))
            window = _Window(_Text(tuple(ids), glossed), positions, rows[done:until])
            if not done:
                window.positions.append(ids.index(self.tokeniser.summary or 0))
                window.rows.append(root_row)
            yield window
            done = until

    def embed_sentences(self, sentences: Sequence[Sequence[str]]) -> Features:
        """Compute features without gradients, rounded to the float16 in which they are stored."""
        while self._batch_subwords:
            # In inference mode, autocast would round the weights again for each batch.
            with suppress(torch.OutOfMemoryError), torch.no_grad():
                return self(sentences).half().cpu().numpy()
            self._batch_subwords //= 4
        self._batch_subwords = BATCH_SUBWORDS
        raise InputError("the GPU has too little memory for one sentence")

    def embed_in_parts(self, corpus: Corpus) -> Iterator[Features]:
        parts = np.flatnonzero(np.diff(corpus.starts[:-1] // PART_WORDS)) + 1
        for part in np.split(np.arange(len(corpus)), parts):
            yield self.embed_sentences([corpus.words(index) for index in part])

    def embed(self, corpus: Corpus) -> Features:
        return np.concatenate(list(self.embed_in_parts(corpus)))
