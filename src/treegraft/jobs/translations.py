"""The jobs that align translations, carry trees over the links, and judge the result."""

from collections.abc import Iterable, Sequence

from treegraft.alignment.trees import project_tree
from treegraft.corpus.conllu import universal_relation
from treegraft.corpus.files import read_conllu, write_conllu
from treegraft.corpus.sampling import hold_out
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.trees import has_arcs
from treegraft.jobs.data import EnsembleSpec
from treegraft.jobs.features import LOADING, precision_in
from treegraft.jobs.text import LARGE_TEXT, excluded_by, text_size
from treegraft.jobs.treebanks import CORPUS, MakesCorpus, Size, counted, sentences_of, size_of
from treegraft.settings import Precision
from treegraft.store.recipe import Cost, Recipe, Ref
from treegraft.store.runner import Job
from treegraft.store.store import Store
from treegraft.support.errors import InputError
from treegraft.support.files import write_json
from treegraft.support.progress import report

LINKED, HELD_OUT = "linked.conllu", "held-out.conllu"
HELD_OUT_TREES, HELD_OUT_SHARE = 100, 0.2  # whichever is less
# The small parser's weight rises with its score, as a multiple of the model's. These were chosen
# on dev and train files of Wolof, Erzya, Naija, Kazakh and Indonesian.
NO_SAY_BELOW, SLOPE, MOST_SAY = 0.8, 1.4, 0.55
# A low score shows that the links are poor, however the model does. Below the first of these
# scores, which is about Kazakh's, it has no say. From the second on, it has its full say.
POOR, SOUND = 0.2, 0.35


class AlignTranslations(MakesCorpus):
    """Aligns a study's translations, and writes their lexicon and the best linked pairs.

    `CORPUS` is the other side of those pairs, and `LINKED` the language's own.
    """

    rule, activity = "align_translations", "Aligning"
    files: tuple[Ref, ...]
    language: str
    exclude: tuple[Ref, ...]  # from `jobs.text.exclusion`
    words: int

    def run(self, job: Job) -> None:
        from treegraft.alignment.translations import learn_from
        from treegraft.segmentation.words import Spelling

        excluded = excluded_by(job.store, self.exclude)
        files, spelling = list(map(job.path, self.files)), Spelling(language=self.language)
        found = learn_from([files], spelling, excluded=excluded)
        found.lexicon.save(job.out)
        for name, side in zip((LINKED, CORPUS), found.sides(self.words), strict=True):
            write_conllu(job.out / name, side)

    def expected_size(self, store: Store) -> Size:
        sentences, words = counted(store, self.files[-1], text_size, LARGE_TEXT)
        return Size(sentences * min(1, self.words / max(1, words)), min(words, self.words))


class ProjectTrees(MakesCorpus):
    """Copies tags and arcs from the parsed translations, and holds some of the trees out."""

    rule, activity = "project_trees", "Projecting"
    linked: Ref  # a file of the language's sentences, as `alignment.trees.linked_sides` gives them
    parsed: Ref

    def run(self, job: Job) -> None:
        sides = read_conllu(job.path(self.linked)), sentences_of(job.store, self.parsed)
        trees = list(filter(has_arcs, map(project_tree, *sides)))
        if not (size := min(HELD_OUT_TREES, int(HELD_OUT_SHARE * len(trees)))):
            raise InputError("too few words of the translations could be aligned; give more pairs")
        train, held_out = hold_out(trees, size)
        write_conllu(job.out / CORPUS, train)
        write_conllu(job.out / HELD_OUT, held_out)
        arcs = sum(head is not None for tree in trees for head in tree.heads)
        report(f"{len(trees):,} sentences, with {arcs:,} arcs for {sum(map(len, trees)):,} words")

    def expected_size(self, store: Store) -> Size:
        return size_of(store, self.parsed)


class WeighProjection(Recipe):
    """Decides how much a parser of projected trees counts beside the model that it is to help.

    Both parse the held-out trees. The better the model does by itself, the less help it gets.
    """

    rule, activity = "weigh_projection", "Weighing"
    fixed_cost = Cost(mem_mb=2500, seconds=LOADING + 5)
    model: Ref
    small: Ref
    trees: Ref
    is_known: bool  # whether the model has seen the language, or its encoder has
    precision: Precision

    def run(self, job: Job) -> None:
        from treegraft.jobs.networks import ensemble_of
        from treegraft.model.annotator import Annotator
        from treegraft.model.components.projected_parser import SAY, Say

        trees = list(read_conllu(job.path(self.trees, HELD_OUT)))
        found = []
        for member, precision in (self.model, self.precision), (self.small, "float32"):
            team = EnsembleSpec.of(member)
            ensemble = ensemble_of(team, job.store, job.runner.device, precision_in(job, precision))
            parsed = Annotator(ensemble).annotate(tree.words_only() for tree in trees)
            found.append(_agreement(trees, parsed))
        say = Say(weight=weight_for(found[0], found[1], self.is_known))
        write_json(job.out / SAY, say.model_dump())
        report(
            f"Of held-out projected arcs, `world` finds {found[0]:.0%} and the small parser "
            f"{found[1]:.0%}, which gets a weight of {say.weight:.2f}."
        )


def weight_for(model: float, small: float, is_known: bool) -> float:
    """Return the small parser's weight, from the shares of projected arcs that each finds.

    The arcs share the small parser's faults, so it may find more of them and still be the worse
    parser. In a language that the model knows, it must at least find more.
    """
    if is_known and small <= model:
        return 0.0
    weight = min(MOST_SAY, SLOPE * (small / max(model, 0.01) - NO_SAY_BELOW))
    trust = min(1.0, (small - POOR) / (SOUND - POOR))
    return round(max(0.0, weight) * max(0.0, trust), 2)


def _agreement(trees: Sequence[Sentence], parsed: Iterable[Sentence]) -> float:
    """Return the share of the half-done trees' arcs that are also in the parsed ones."""

    def arcs(tree: Sentence) -> list[tuple[int | None, str]]:
        return list(zip(tree.heads, map(universal_relation, tree.relations), strict=True))

    same = [
        wanted == found
        for tree, guess in zip(trees, parsed, strict=True)
        for wanted, found in zip(arcs(tree), arcs(guess), strict=True)
        if wanted[0] is not None
    ]
    return sum(same) / len(same)
