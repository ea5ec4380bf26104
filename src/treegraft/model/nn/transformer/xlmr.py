"""XLM-R, with its weights under the names that they have in transformers.

Importing that library takes longer than parsing a page. The word embeddings are most of the
file, and a text needs few of them, so they are memory-mapped. The layers take the subwords of a
batch end to end, without padding.
"""

import json
import mmap
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from treegraft.migrations import bundled_name
from treegraft.model.nn.dropout import keep_mask
from treegraft.model.nn.precision import product_type
from treegraft.model.nn.transformer import unigram
from treegraft.model.nn.transformer.tokeniser import Backend, LibraryBackend, Tokeniser
from treegraft.support.files import read_json

CONFIG, WEIGHTS, TOKENISER = "config.json", "model.safetensors", "tokenizer.json"
FILES = CONFIG, "tokenizer_config.json", TOKENISER, WEIGHTS
MAX_HEADER = 10_000_000  # bytes
LONG_WINDOW = 192  # subwords; the scores of a longer one outgrow a CPU's cache


class _Checkpoint:
    """A reader of a safetensors file.

    The `safetensors` library would copy the embeddings, or keep all that it has read.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            size = min(MAX_HEADER, int.from_bytes(file.read(8), "little"))
            header = json.loads(file.read(size))
        header.pop("__metadata__", None)
        self.entries = {
            bundled_name(name).removeprefix("roberta."): e for name, e in header.items()
        }
        self.start = 8 + size
        if self.start + max(e["data_offsets"][1] for e in header.values()) != path.stat().st_size:
            raise ValueError(f"{path.name} is cut short")

    def place(self, name: str) -> tuple[int, int, list[int]]:
        """Return a tensor's byte offset in the file, its number of values, and its shape."""
        if name not in self.entries:
            raise ValueError(f"{self.path.name} lacks {name}")
        first, last = self.entries[name]["data_offsets"]
        return self.start + first, (last - first) // 4, self.entries[name]["shape"]

    def read(self, name: str) -> nn.Parameter:
        offset, count, shape = self.place(name)
        values = torch.from_numpy(np.fromfile(self.path, "<f4", count, offset=offset))
        return nn.Parameter(values.view(shape))

    def linear(self, name: str) -> nn.Linear:
        weight = self.read(f"{name}.weight")
        layer = nn.Linear(weight.shape[1], weight.shape[0], device="meta")
        layer.weight, layer.bias = weight, self.read(f"{name}.bias")
        return layer

    def norm(self, name: str, epsilon: float) -> nn.LayerNorm:
        weight = self.read(f"{name}.weight")
        layer = nn.LayerNorm(len(weight), epsilon)
        layer.weight, layer.bias = weight, self.read(f"{name}.bias")
        return layer


class _MappedEmbedding(nn.Module):
    def __init__(self, checkpoint: _Checkpoint, name: str) -> None:
        super().__init__()
        offset, count, shape = checkpoint.place(name)
        with checkpoint.path.open("rb") as file:
            self._mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        values = torch.from_numpy(np.frombuffer(self._mapping, "<f4", count, offset))
        self.weight = nn.Parameter(values.view(shape), requires_grad=False)

    def forward(self, ids: Tensor) -> Tensor:
        rows = functional.embedding(ids, self.weight)
        if hasattr(self._mapping, "madvise"):  # or their neighbours would count as our memory
            self._mapping.madvise(mmap.MADV_DONTNEED)
        return rows


class _Embeddings(nn.Module):
    def __init__(self, checkpoint: _Checkpoint, config: Any) -> None:
        super().__init__()
        self.padding, self.dropout = config.pad_token_id, config.hidden_dropout_prob
        self.word_embeddings = _MappedEmbedding(checkpoint, "embeddings.word_embeddings.weight")
        self.token_type_embeddings, self.position_embeddings = (
            nn.Embedding.from_pretrained(checkpoint.read(f"embeddings.{kind}.weight"), freeze=False)
            for kind in ("token_type_embeddings", "position_embeddings")
        )
        self.LayerNorm = checkpoint.norm("embeddings.LayerNorm", config.layer_norm_eps)

    def forward(self, input_ids: Tensor) -> Tensor:
        positions = torch.arange(input_ids.shape[1], device=input_ids.device) + self.padding + 1
        x = self.word_embeddings(input_ids) + self.token_type_embeddings.weight[0]
        x = self.LayerNorm(x + self.position_embeddings(positions))
        return functional.dropout(x, self.dropout, self.training)


class _Parts(nn.Module):
    def __init__(self, /, **parts: nn.Module) -> None:
        super().__init__()
        for name, part in parts.items():
            self.add_module(name, part)


class _Intermediate(_Parts):
    dense: nn.Module

    def forward(self, x: Tensor) -> Tensor:
        return functional.gelu(self.dense(x))


def _layer(checkpoint: _Checkpoint, name: str, epsilon: float) -> nn.Module:
    def output(name: str) -> nn.Module:
        norm = checkpoint.norm(f"{name}.LayerNorm", epsilon)
        return _Parts(dense=checkpoint.linear(f"{name}.dense"), LayerNorm=norm)

    roles = {r: checkpoint.linear(f"{name}.attention.self.{r}") for r in ("query", "key", "value")}
    return _Parts(
        attention=_Parts(self=_Parts(**roles), output=output(f"{name}.attention.output")),
        intermediate=_Intermediate(dense=checkpoint.linear(f"{name}.intermediate.dense")),
        output=output(f"{name}.output"),
    )


def _attend_padded(
    heads: int, mask: Tensor, slots: Tensor, real: Tensor, rate: float, roles: list[Tensor]
) -> Tensor:
    """Attend in all windows at once. `roles` are the queries, keys and values, without padding."""
    queries, keys, values = (
        rows.index_select(0, slots).view(*mask.shape, heads, -1).transpose(1, 2) for rows in roles
    )
    read = functional.scaled_dot_product_attention(queries, keys, values, mask[:, None, None], rate)
    return read.transpose(1, 2).reshape(mask.numel(), -1).index_select(0, real)


def _attend_by_window(heads: int, lengths: list[int], roles: list[Tensor]) -> Tensor:
    """Attend in one window after another. On a CPU that takes half as long as with padding."""
    by_head = (rows.float().unflatten(1, (heads, -1)).transpose(0, 1) for rows in roles)
    windows = zip(*(rows.split(lengths, dim=1) for rows in by_head), strict=True)
    with torch.autocast("cpu", enabled=False):  # or oneDNN compiles products for each length
        return torch.cat([_attend(*window).transpose(0, 1) for window in windows]).flatten(1)


def _attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """Attend in one window. All are `[head, subword, feature]`."""
    if queries.shape[1] > LONG_WINDOW:
        return functional.scaled_dot_product_attention(queries[None], keys[None], values[None])[0]
    scores = torch.bmm(queries, keys.mT).mul_(queries.shape[2] ** -0.5)
    return torch.bmm(scores.softmax(dim=2), values)


class XLMR(nn.Module):
    def __init__(self, checkpoint: _Checkpoint, config: Any, layers: int) -> None:
        super().__init__()
        self.config = config
        self.embeddings = _Embeddings(checkpoint, config)
        names = (f"encoder.layer.{number}" for number in range(layers))
        self.encoder: Any = _Parts(
            layer=nn.ModuleList(_layer(checkpoint, n, config.layer_norm_eps) for n in names)
        )

    @property
    def device(self) -> torch.device:
        return self.embeddings.LayerNorm.weight.device

    def get_input_embeddings(self) -> nn.Module:
        return self.embeddings.word_embeddings

    def embedded(self, ids: Tensor, real: Tensor) -> Tensor:
        """Return the unpadded embeddings `[subword, feature]`. `real` indexes `ids.flatten()`."""
        return self.embeddings(input_ids=ids).flatten(0, 1).index_select(0, real)

    def states_after(
        self, layers: slice, x: Tensor, mask: Tensor, real: Tensor
    ) -> Iterator[Tensor]:
        """Yield the hidden states `[subword, feature]` after each of these layers."""
        config = self.config
        heads = config.num_attention_heads
        if x.is_cpu and not (self.training or x.requires_grad):
            attend = partial(_attend_by_window, heads, mask.sum(dim=1).tolist())
        else:
            rate = config.attention_probs_dropout_prob if self.training else 0.0
            slots = mask.flatten().cumsum(0) - 1  # padding repeats a real subword
            attend = partial(_attend_padded, heads, mask.bool(), slots, real, rate)

        def residual(output: Any, update: Tensor, x: Tensor) -> Tensor:
            update = output.dense(update)
            if self.training and config.hidden_dropout_prob:
                update = update * keep_mask(update, update.shape, config.hidden_dropout_prob)
            return output.LayerNorm(x + update)

        for layer in list(self.encoder.layer)[layers]:
            attention, rounded = layer.attention.self, x.to(product_type(x))
            roles = attention.query, attention.key, attention.value
            read = attend([role(rounded) for role in roles])
            x = residual(layer.attention.output, read, x)
            x = residual(layer.output, layer.intermediate(x.to(product_type(x))), x)
            yield x


def can_load(folder: Path) -> bool:
    """Return whether the folder holds XLM-R as it is published: in float32 safetensors.

    Any other checkpoint is an encoder like the rest, which `transformers` loads and runs.
    """
    if not all((folder / name).is_file() for name in FILES):
        return False
    config = read_json(folder / CONFIG)
    kind = config.get("model_type"), config.get("hidden_act"), config.get("is_decoder", False)
    absolute = config.get("position_embedding_type", "absolute") == "absolute"
    if kind != ("xlm-roberta", "gelu", False) or not absolute:
        return False
    entries = _Checkpoint(folder / WEIGHTS).entries
    return all(entry["dtype"] == "F32" for name, entry in entries.items() if "weight" in name)


def load_tokeniser(folder: Path) -> Tokeniser:
    config, options, description = (read_json(folder / name) for name in FILES[:3])
    backend: Backend
    if unigram.is_supported(description):
        backend = unigram.Unigram(description)
    else:
        backend = LibraryBackend(Tokenizer.from_file(str(folder / TOKENISER)))
    special = {token["content"]: token["id"] for token in description["added_tokens"]}
    limit = config["max_position_embeddings"] - config["pad_token_id"] - 1
    limit = min(limit, options.get("model_max_length", limit))
    return Tokeniser(backend, special["<unk>"], config["pad_token_id"], special["<s>"], limit)


def load_model(folder: Path, layers: int) -> XLMR:
    config = SimpleNamespace(**read_json(folder / CONFIG))
    return XLMR(_Checkpoint(folder / WEIGHTS), config, max(1, layers)).eval()
