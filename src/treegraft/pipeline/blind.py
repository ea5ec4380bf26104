"""What a model makes of a treebank whose answers are hidden from it."""

from collections.abc import Iterable, Iterator, Sequence

from treegraft.corpus.conllu import MISC, MISSING, Sentence
from treegraft.corpus.surface import paragraphs_of
from treegraft.errors import InputError
from treegraft.pipeline.pipeline import Pipeline
from treegraft.progress import track
from treegraft.segment.layout import Layout

GIVEN = "text", "words", "tags"


def parse_blind(
    pipeline: Pipeline, given: str, language: str | None, gold: Sequence[Sentence]
) -> Iterator[Sentence]:
    """It is `given` the raw text, the words alone, or the words with their UPOS."""
    annotator = pipeline.annotator
    needs_tags = any(member.settings.needs_upos for member in annotator.ensemble.members)
    if given != "tags" and needs_tags and not annotator.can_tag:
        raise InputError("this model needs UPOS and cannot tag; score it with --given tags")
    sentences: Iterable[Sentence]
    if given == "text":
        sentences = pipeline.cut("\n".join(paragraphs_of(gold)), Layout.PARAGRAPHS, language)
    else:
        sentences = (_words(tree, with_tags=given == "tags") for tree in gold)
    return track(pipeline.annotate(sentences, language), "sentences")


def _words(tree: Sentence, with_tags: bool) -> Sentence:
    words = tree.words_only().with_columns({MISC: [MISSING] * len(tree)})  # glosses are answers too
    return words.with_tags(tree.tags) if with_tags else words
