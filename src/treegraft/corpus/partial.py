"""Half-done trees, in which any head or relation may be `_`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from treegraft.corpus.conllu import MISSING, Sentence, parse_lines
from treegraft.errors import InputError
from treegraft.files import display_name, read_lines
from treegraft.progress import report


def is_whole(sentence: Sentence) -> bool:
    """Whether every word has a tag, a head and a relation."""
    return {None, MISSING}.isdisjoint([*sentence.heads, *sentence.relations, *sentence.tags])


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


def read_half_done(path: Path) -> list[Sentence]:
    """Those with any tag or head. Each faulty one is named, and left out."""
    trees, faults = [], []

    def skip(lines: Sequence[str], error: InputError) -> None:
        name = re.search(r"(?m)^#\s*sent_id\s*=\s*(.*\S)", "\n".join(lines))
        faults.append(f"{error} (sent_id {name[1]})" if name else str(error))

    for sentence in parse_lines(read_lines(path), display_name(path), skip):
        try:
            if {*sentence.tags, *completable(sentence).heads} - {None, MISSING}:
                trees.append(sentence)
        except InputError as error:
            skip(sentence.lines, error)
    if not trees:
        raise InputError(faults[0] if faults else f"{display_name(path)}: holds no tag or head")
    for fault in faults:
        report(f"warning: {fault}; this sentence is left out")
    return trees
