"""A feature for each word from a pretrained transformer, and its summary token for ROOT."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from treegraft.errors import InputError
from treegraft.nn.batches import group_by_length
from treegraft.nn.corpus import Corpus, Features
from treegraft.nn.device import send
from treegraft.nn.fast import unpadded
from treegraft.nn.fast.products import inference_mode, use_fast_products
from treegraft.nn.transformer.pretrained import load_pretrained
from treegraft.nn.transformer.respelling import romanised, without_marks
from treegraft.settings import FeatureSource

BATCH_SUBWORDS = 4096  # with padding
SHATTERED = 2  # so many subwords more than the word has without its marks
PART_WORDS = 20_000
MAX_WINDOW = 512
Weights = Mapping[str, Tensor]


@dataclass(frozen=True)
class _Window:
    """Part of a sentence. Each subword counts in just one window: where it is most central."""

    subwords: list[int]  # with the special tokens
    positions: list[int]  # of the subwords that count
    rows: list[int]  # that they add to


class Transformer(nn.Module):
    """A word is the mean of its subwords over the chosen layers. Later layers are not loaded."""

    def __init__(
        self, source: FeatureSource, changed: Weights | None = None, respell: bool = False
    ) -> None:
        """`changed` are the weights that tuning gave a `tuned` source."""
        super().__init__()
        self.tokenizer, self.model = load_pretrained(source.transformer, max(source.layers))
        config = self.model.config
        self.model.pooler = None  # unused, and drawn at random where a checkpoint lacks it
        self.model.get_input_embeddings().requires_grad_(False)
        use_fast_products(self.model)
        if changed and self.load_state_dict(changed, strict=False).unexpected_keys:
            raise InputError(f"the tuned weights are not those of '{source.transformer}'")
        self.layers, self.respell = source.layers, respell
        self.size: int = config.hidden_size
        self._batch_subwords = BATCH_SUBWORDS

        probe = self.tokenizer("a", return_special_tokens_mask=True)
        ids, special = probe["input_ids"], probe["special_tokens_mask"]
        self._prefix = ids[: special.index(0)]
        self._suffix = ids[len(ids) - special[::-1].index(0) :]
        if self.tokenizer.cls_token_id not in ids:
            raise InputError(f"'{source.transformer}' has no [CLS] token to stand for ROOT")
        positions = getattr(config, "max_position_embeddings", -1)  # -1: XLNet has no limit
        limits = MAX_WINDOW, self.tokenizer.model_max_length, positions
        self._window = min(n for n in limits if n > 0) - len(self._prefix) - len(self._suffix)

    def freeze_below(self, layer: int) -> None:
        """Layers count from 1. Word embeddings are always frozen."""
        if layer:
            layers = next(part for part in self.modules() if isinstance(part, nn.ModuleList))
            self.requires_grad_(False)
            layers[layer - 1 :].requires_grad_(True)

    def changed_weights(self) -> Weights:
        """In half precision, which is far finer than what tuning changes."""
        named = self.named_parameters()
        return {name: w.detach().to("cpu", torch.float16) for name, w in named if w.requires_grad}

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """`[row, feature]`: for each sentence a row for ROOT, then one for each word."""
        windows: list[_Window] = []
        first_row = 0
        for words in sentences:
            windows += self._windows(words, first_row)
            first_row += len(words) + 1
        device = self.model.device
        sums = torch.zeros(first_row, self.size, device=device)
        lengths = np.array([len(window.subwords) for window in windows])
        for group in group_by_length(lengths, self._batch_subwords):
            batch = [windows[index] for index in group]
            states = self._run([window.subwords for window in batch])
            starts = np.cumsum(lengths[group]) - lengths[group]
            places = [
                s + p for s, w in zip(starts.tolist(), batch, strict=True) for p in w.positions
            ]
            rows = [row for window in batch for row in window.rows]
            sources, targets = send(torch.tensor([places, rows]), device)
            sums.index_add_(0, targets, states.index_select(0, sources).float())
        counts = np.bincount([row for window in windows for row in window.rows])
        return sums / send(torch.from_numpy(counts), device)[:, None]

    def _run(self, subwords: Sequence[list[int]]) -> Tensor:
        """`[subword, feature]`, for all the windows end to end."""
        ids = [torch.tensor(window) for window in subwords]
        padded = pad_sequence(ids, batch_first=True, padding_value=self.tokenizer.pad_token_id)
        mask = pad_sequence([torch.ones_like(window) for window in ids], batch_first=True)
        real = send(mask.flatten().nonzero()[:, 0], self.model.device)
        padded, mask = send(torch.stack([padded, mask]), self.model.device)
        if unpadded.suits(self.model):
            states = unpadded.hidden_states(self.model, padded, mask, real)
        else:
            output = self.model(input_ids=padded, attention_mask=mask, output_hidden_states=True)
            states = [layer.flatten(0, 1).index_select(0, real) for layer in output.hidden_states]
        return torch.stack([states[layer] for layer in self.layers]).mean(dim=0)

    def _subwords(self, words: Sequence[str]) -> list[list[int]]:
        encoded = self.tokenizer(
            list(words),
            is_split_into_words=True,
            add_special_tokens=False,
            split_special_tokens=True,  # a word spelt "[SEP]" is only a word
        )
        by_word: list[list[int]] = [[] for _ in words]
        for subword, word in zip(encoded["input_ids"], encoded.word_ids(), strict=True):
            by_word[word].append(subword)
        return by_word

    def _respelt(self, word: str, subwords: list[int]) -> list[int]:
        """Without its marks if they shatter it, and romanised if it has an unknown letter."""
        unknown = self.tokenizer.unk_token_id
        if (len(subwords) > SHATTERED or unknown in subwords) and (
            bare := without_marks(word)
        ) != word:
            (fewer,) = self._subwords([bare])
            if unknown in subwords or len(fewer) <= len(subwords) - SHATTERED:
                subwords = fewer
        return self._subwords([romanised(word)])[0] if unknown in subwords else subwords

    def _windows(self, words: Sequence[str], root_row: int) -> Iterator[_Window]:
        by_word = self._subwords(words)
        if self.respell:
            by_word = list(map(self._respelt, words, by_word))
        subwords, rows = [], []
        for row, pieces in enumerate(by_word, root_row + 1):
            pieces = pieces or [self.tokenizer.unk_token_id]  # U+200B, for one, gives none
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
            window = _Window(ids, list(range(done + shift, until + shift)), rows[done:until])
            if not done:
                window.positions.append(ids.index(self.tokenizer.cls_token_id))
                window.rows.append(root_row)
            yield window
            done = until

    def embed_sentences(self, sentences: Sequence[Sequence[str]]) -> Features:
        """Frozen features, rounded to the half precision in which they are stored."""
        while self._batch_subwords:
            with suppress(torch.OutOfMemoryError), inference_mode():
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
