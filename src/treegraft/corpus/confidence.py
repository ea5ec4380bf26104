"""How sure a parser is of a tree, and how CoNLL-U says so."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

ARC, LABEL, SENTENCE = "ArcConf", "LabelConf", "confidence"


@dataclass(frozen=True)
class Confidence:
    arcs: Sequence[float]
    labels: Sequence[float]  # given the arc

    @property
    def words(self) -> list[float]:
        """That both head and label are right."""
        return [arc * label for arc, label in zip(self.arcs, self.labels, strict=True)]

    @property
    def sentence(self) -> float:
        """The share of words expected to be right."""
        return fmean(self.words)
