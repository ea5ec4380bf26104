"""Half-done trees, in which any head or relation may be `_`."""

from collections.abc import Iterator

from treegraft.corpus.conllu import MISSING, Sentence
from treegraft.errors import InputError


def obstacles(sentence: Sentence) -> Iterator[tuple[int, str]]:
    """Why no tree has all its arcs, each with the word that shows it, counted from 0."""
    cells = list(enumerate(zip(sentence.heads, sentence.relations, strict=True)))
    roots = [word for word, cell in cells if cell[0] == 0 or cell == (None, "root")]
    for word in roots[1:]:
        yield word, "a second word has head 0; keep one root"
    reached_from: dict[int, int] = {}
    for start in range(1, len(sentence) + 1):
        word = start
        while word and word not in reached_from:
            reached_from[word] = start
            word = sentence.heads[word - 1] or 0
        if reached_from.get(word) == start:
            yield word - 1, f"the heads form a cycle through word {word}"
    open_ = [(word, relation) for word, (head, relation) in cells if head is None]
    if open_ and not roots and all(relation != MISSING for _, relation in open_):
        yield open_[0][0], "every word has a head or a relation, so none can be the root"


def completable(sentence: Sentence) -> Sentence:
    for word, obstacle in obstacles(sentence):
        raise InputError(f"{sentence.place(word)}: {obstacle}")
    return sentence
