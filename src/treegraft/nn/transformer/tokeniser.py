"""A transformer's subwords, by the `tokenizers` library."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

REMEMBERED = 50_000  # words


@dataclass(eq=False)
class Tokeniser:
    backend: Any
    unknown: int
    padding: int
    summary: int | None  # such as [CLS]
    limit: int  # of subwords in a window, with the special tokens
    subwords: Any = field(init=False)

    def __post_init__(self) -> None:
        self.backend.no_truncation()
        self.backend.no_padding()
        self.backend.encode_special_tokens = True  # a word spelt "[SEP]" is only a word
        self.subwords = lru_cache(REMEMBERED)(self._subwords)

    def _subwords(self, word: str) -> tuple[int, ...]:
        return tuple(
            self.backend.encode([word], is_pretokenized=True, add_special_tokens=False).ids
        )

    def special_tokens(self) -> tuple[list[int], list[int]]:
        """Those before a window, and those after it."""
        probe = self.backend.encode("a")
        ids, special = probe.ids, probe.special_tokens_mask
        return ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]
