"""What an optional part of a pipeline can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from treegraft.corpus.sentence import Sentence
from treegraft.segmentation.segmenter import Segmenter, rule_segmenter
from treegraft.segmentation.words import Spelling

if TYPE_CHECKING:  # planning needs no torch
    from treegraft.model.nn.ensemble import Revise
    from treegraft.model.nn.heads.base import Prediction
    from treegraft.model.nn.network import Network

Score = Callable[[Sequence[Sentence]], list[Mapping[int, Any]]]  # the parser's scores, by column


class Material(NamedTuple):
    """What a component may learn from."""

    trees: Sequence[Sentence]
    segmenter: Segmenter  # as the components before this one make it
    few_trees: bool  # they are a user's own, from which a model for their language is adapted


class Component(ABC):
    """A part of a pipeline that saves and loads itself. Each hook does nothing by default."""

    name: ClassVar[str]  # of its files in the model folder, and of its flag in parser.json
    holds: ClassVar[str] = ""  # what its files show of the training data, for the model card
    learns_quickly: ClassVar[bool] = False  # the editor learns it again after each correction

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @classmethod
    @abstractmethod
    def load(cls, folder: Path, device: str, members: Sequence["Network"]) -> Self:
        """Read it from a model folder. It may share layers with the parser's `members`."""

    @classmethod
    def learn(cls, material: Material) -> Self | None:
        """Learn it from trees, or return None if they have nothing for it."""
        return None

    def transformers(self) -> dict[str, int]:
        """Return the pretrained transformers that it needs, each with its number of layers."""
        return {}

    def segmenter(self, base: Segmenter) -> Segmenter:
        """Return the segmenter to use in place of `base`."""
        return base

    def prepare(self, sentence: Sentence) -> Sentence:
        """Return a sentence as the parser is to read it. Nothing of this reaches the output."""
        return sentence

    def presume(self, sentence: Sentence) -> Sentence:
        """Give a prepared sentence the tags that follow by rule.

        The parser reads them as given. They are written as guesses, and are never learnt from.
        """
        return sentence

    def revise(self, sentence: Sentence, prediction: "Prediction") -> "Prediction":
        """Change the prediction for a prepared sentence, before UD's rules are applied to it."""
        return prediction

    def reviser(self, sentences: Sequence[Sentence], score: Score) -> "Revise":
        """Return `revise` for these sentences, by index. Override it to work on them in batches.

        `score` runs the parser on other readings of them.
        """
        return lambda index, prediction: self.revise(sentences[index], prediction)


def segmenter_for(spelling: Spelling, components: Iterable[Component] = ()) -> Segmenter:
    segmenter: Segmenter = rule_segmenter(spelling)
    for component in components:
        segmenter = component.segmenter(segmenter)
    return segmenter
