"""A language's word vectors: lookup, and the stored form."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Self
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from treegraft.files import read_json, write_json

Matrix = NDArray[np.float32]


class Vectors:
    """Looks a word up as written, then in lower case. An unknown word gets zeros.

    With `use_neighbours` it first gets the mean of the known words within edit distance 1, which
    is how Guo et al. (2016) cover words that were never aligned.
    """

    def __init__(self, words: Sequence[str], matrix: Matrix, use_neighbours: bool = False) -> None:
        self.words = words
        self.matrix = matrix
        self.use_neighbours = use_neighbours
        self._rows = {word: row for row, word in enumerate(words)}

    @property
    def size(self) -> int:
        return self.matrix.shape[1]

    def row(self, word: str) -> int | None:
        return self._rows.get(word, self._rows.get(word.lower()))

    def neighbours(self, word: str) -> list[int]:
        """The rows of the words that are one substitution, insertion or deletion away."""
        if not self.use_neighbours:
            return []
        word, rows = word.lower(), set[int]()
        for cut in range(min(len(word), self._longest + 1) + 1):
            before, after = word[:cut], word[cut:]
            rows.update(self._by_gap.get((before, after), ()))
            rows.update(self._by_gap.get((before, after[1:]), ()))
            if (shorter := self._rows.get(before + after[1:])) is not None:
                rows.add(shorter)
        return sorted(rows)

    @cached_property
    def _longest(self) -> int:
        return max(map(len, self.words), default=0)

    @cached_property
    def _by_gap(self) -> dict[tuple[str, str], list[int]]:
        """Rows by what stands before and after any one character of their word."""
        index = defaultdict(list)
        for row, word in enumerate(self.words):
            for cut in range(len(word)):
                index[word[:cut], word[cut + 1 :]].append(row)
        return index

    def lookup(self, words: Sequence[str]) -> Matrix:
        found = np.zeros((len(words), self.size), np.float32)
        for index, word in enumerate(words):
            if (row := self.row(word)) is not None:
                found[index] = self.matrix[row]
            elif rows := self.neighbours(word):
                found[index] = self.matrix[rows].mean(axis=0)
        return found

    def coverage(self, words: Sequence[str]) -> dict[str, float]:
        """The percentage of running `words` with a vector of their own, and with any vector."""
        unknown = [word for w in words if self.row(word := normalize("NFC", w)) is None]
        lost = sum(not self.neighbours(word) for word in unknown)
        return {
            "own_vector": 100 * (1 - len(unknown) / len(words)),
            "any_vector": 100 * (1 - lost / len(words)),
        }

    def save(self, folder: Path) -> None:
        description = {"use_neighbours": self.use_neighbours, "words": self.words}
        write_json(folder / "vectors.json", description)
        save_file({"vectors": np.ascontiguousarray(self.matrix)}, folder / "vectors.safetensors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        description = read_json(folder / "vectors.json")
        matrix = load_file(folder / "vectors.safetensors")["vectors"]
        if matrix.ndim != 2 or len(matrix) != len(description["words"]):
            raise ValueError("vectors.json and vectors.safetensors do not belong together")
        return cls(description["words"], matrix, description["use_neighbours"])
