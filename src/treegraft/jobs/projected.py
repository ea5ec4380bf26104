"""What the jobs on translations have made, loaded as components. This imports torch."""

from collections.abc import Sequence

from treegraft.jobs.data import EnsembleSpec
from treegraft.jobs.translations import ProjectTrees, WeighProjection
from treegraft.model.components.base import Component
from treegraft.model.components.induced_lexicon import InducedLexicon
from treegraft.model.components.projected_parser import SAY, ProjectedParser, Say
from treegraft.model.folder import join_members
from treegraft.store.recipe import job_of
from treegraft.store.store import Store
from treegraft.support.files import read_json
from treegraft.support.progress import report


def translated_parser(weighed: str, store: Store) -> tuple[EnsembleSpec, list[Component]]:
    """Return the model that a study's `WeighProjection` helps, and the components that do so."""
    recipe = store.recipe(weighed, WeighProjection)
    aligned = job_of(store.recipe(recipe.trees, ProjectTrees).linked)
    lexicon = InducedLexicon.load(store.path(aligned), "cpu", ())
    team = EnsembleSpec.of(recipe.model)
    return team, with_projection([lexicon], weighed, store)


def with_projection(
    components: Sequence[Component], weighed: str, store: Store, small: str | None = None
) -> list[Component]:
    """Add the small parser of a finished `WeighProjection` to components that hold the lexicon.

    `small` replaces that parser by one that has gone on to learn a person's trees. Where the model
    knows the language and needs no help, induced glosses mislead it. The lexicon is then left out
    too, unless the model has learnt to read them from those trees.
    """
    recipe = store.recipe(weighed, WeighProjection)
    small = small or recipe.small
    (lexicon,) = (each for each in components if isinstance(each, InducedLexicon))
    if not (say := Say.model_validate(read_json(store.path(weighed, SAY)))).weight:
        if small != recipe.small or not recipe.is_known:
            return list(components)
        report("`world` knows this language better than the translations do, so they are left out.")
        return [each for each in components if each is not lexicon]
    (network,) = join_members([store.path(small)], [1.0], "cpu", "float32").members
    return [*components, ProjectedParser(network, say, lexicon)]
