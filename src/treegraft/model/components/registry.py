"""The kinds of component, and learning them from trees."""

from collections.abc import Iterable, Sequence

from treegraft.corpus.sentence import Sentence
from treegraft.model.components.base import Component, Material, segmenter_for
from treegraft.model.components.bundles import Bundles
from treegraft.model.components.glossary import Glossary
from treegraft.model.components.grammar import SketchGrammar
from treegraft.model.components.induced_lexicon import InducedLexicon
from treegraft.model.components.morphemes import Morphemes
from treegraft.model.components.projected_parser import ProjectedParser
from treegraft.model.components.segmenter import TrainedSegmenter
from treegraft.model.components.tokenisation import Tokenisation
from treegraft.model.components.word_classes import Unclassed
from treegraft.segmentation.words import Spelling

# In the order in which they act.
COMPONENTS: tuple[type[Component], ...] = (
    TrainedSegmenter,
    Tokenisation,
    Glossary,
    Morphemes,
    InducedLexicon,
    ProjectedParser,
    Bundles,
    SketchGrammar,
    Unclassed,
)


def in_order(components: Iterable[Component]) -> list[Component]:
    """Return one component of each kind, the last that is given, in the order of `COMPONENTS`."""
    by_kind = {type(component): component for component in components}
    return [by_kind[kind] for kind in COMPONENTS if kind in by_kind]


def learn_components(
    trees: Sequence[Sentence],
    spelling: Spelling,
    given: Iterable[Component] = (),
    *,
    few_trees: bool = False,
    quickly: bool = False,
) -> list[Component]:
    """Return the `given` components, and those of the other kinds that the trees teach.

    With `quickly`, only the kinds that learn quickly are learnt, and they replace the given ones.
    """
    by_kind, found = {type(component): component for component in given}, list[Component]()
    for kind in COMPONENTS:
        component = by_kind.get(kind)
        is_wanted = kind.learns_quickly if quickly else component is None
        if trees and is_wanted:
            component = kind.learn(Material(trees, segmenter_for(spelling, found), few_trees))
        if component:
            found.append(component)
    return found
