"""What the drawing of a tree shows, in whatever format."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple
from unicodedata import bidirectional

from treegraft.corpus.attributes import Attributes
from treegraft.corpus.confidence import ARC, LABEL
from treegraft.corpus.conllu import FEATS, LEMMA, MISC, MISSING, universal_relation
from treegraft.corpus.glosses import LENT
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.surface import characters
from treegraft.corpus.tokens import Token, Word

DOUBTFUL = 0.5  # below this probability that head and label are both right


class Arc(NamedTuple):
    word: int  # from 1
    head: int
    label: str
    style: str


class Text(NamedTuple):
    text: str
    style: str


@dataclass(frozen=True)
class Figure:
    rows: Sequence[Sequence[Text]]  # the forms, and the lines below them
    above: Sequence[Arc]
    below: Sequence[Arc]
    tokens: Sequence[Token]  # only the multiword tokens
    right_to_left: bool


def runs_right_to_left(text: str) -> bool:
    """Whether most letters are right-to-left. The first is no guide: it may be a foreign name's."""
    kinds = Counter(map(bidirectional, text))
    return kinds["R"] + kinds["AL"] > kinds["L"]


def follows_direction(text: str) -> bool:
    """Whether a text has no letters, so that it runs and faces as its sentence does."""
    return {"L", "R", "AL"}.isdisjoint(map(bidirectional, text))


def figure_of(sentence: Sentence, morphology: bool = False) -> Figure:
    """Build the figure of a tree, with its glosses and tags, and with doubtful arcs marked."""
    misc = sentence.attributes(MISC)
    rows = [
        [Text(form, "word") for form in sentence.forms],
        _row([each.get("MSeg", MISSING) for each in misc], "morphemes"),
        list(map(_gloss, misc)),
        _row(sentence.tags, "tag"),
    ]
    if morphology:
        rows.append(_row(sentence.column(LEMMA), "lemma"))
        rows += _stacked([_row(each.entries, "feature") for each in sentence.attributes(FEATS)])
    sure = sentence.confidence.words if sentence.confidence else _stated_confidence(misc)
    arcs = [
        arc._replace(style="doubtful" if sure[arc.word - 1] < DOUBTFUL else "sure")
        for arc in _arcs(sentence, "")
    ]
    return Figure(
        rows=[row for row in rows if any(cell.text for cell in row)],
        above=arcs,
        below=(),
        tokens=[token for token in sentence.tokens if token.is_multiword],
        right_to_left=runs_right_to_left(sentence.spaced_forms()),
    )


def differences(
    sentence: Sentence, other: Sentence, morphology: bool = False, subtypes: bool = True
) -> Figure:
    """Build a figure that marks where a tree differs from `other`, which has the same words.

    What `other` has instead is drawn below the words. With `morphology`, lemmas and features are
    compared as well as arcs and tags.
    """
    figure = figure_of(sentence, morphology)
    ours, theirs = _arcs(sentence, "right", subtypes), _arcs(other, "right", subtypes)
    common = set(ours) & set(theirs)
    rows, instead = [list(row) for row in figure.rows], []
    for word, pair in enumerate(zip(sentence.words, other.words, strict=True)):
        own, others = (_values(each, morphology) for each in pair)
        for row in rows:
            if row[word] in own and row[word] not in others:
                row[word] = Text(row[word].text, f"{row[word].style} wrong")
        instead.append([Text(v.text, f"{v.style} gold") for v in others if v not in own])
    return replace(
        figure,
        rows=[*rows, *_stacked(instead)],
        above=[arc if arc in common else arc._replace(style="wrong") for arc in ours],
        below=[arc._replace(style="gold") for arc in theirs if arc not in common],
    )


def with_words_marked(figure: Figure, other: Figure, style: str) -> Figure:
    """Return the figure with a style on those of its words that the other one does not have."""
    ours, theirs = ([characters(cell.text) for cell in each.rows[0]] for each in (figure, other))
    blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
    common = {word for start, _, size in blocks for word in range(start, start + size)}
    words = [
        cell if word in common else Text(cell.text, f"{cell.style} {style}")
        for word, cell in enumerate(figure.rows[0])
    ]
    return replace(figure, rows=[words, *figure.rows[1:]])


def _values(word: Word, morphology: bool) -> list[Text]:
    """Return what is compared of a word, beside its arc."""
    values = [Text(word.upos, "tag")]
    if morphology:
        values += [Text(word.lemma, "lemma"), *_row(word.feats.entries, "feature")]
    return values


def _gloss(misc: Attributes) -> Text:
    gloss = misc.get("MGloss") or misc.get("Gloss", MISSING)
    return Text("" if gloss == MISSING else gloss, "gloss lent" if LENT in misc else "gloss")


def _row(texts: Sequence[str], style: str) -> list[Text]:
    return [Text("" if text == MISSING else text, style) for text in texts]


def _stacked(by_word: Sequence[Sequence[Text]]) -> list[list[Text]]:
    """Return rows in which each word has its texts one below the other."""
    return list(map(list, zip_longest(*by_word, fillvalue=Text("", ""))))


def _arcs(sentence: Sentence, style: str, subtypes: bool = True) -> list[Arc]:
    cells = enumerate(zip(sentence.heads, sentence.relations, strict=True), 1)
    return [
        Arc(word, head, label if subtypes else universal_relation(label), style)
        for word, (head, label) in cells
        if head is not None
    ]


def _stated_confidence(misc: Sequence[Attributes]) -> list[float]:
    try:
        return [float(each.get(ARC, 1)) * float(each.get(LABEL, 1)) for each in misc]
    except ValueError:  # another program's use of these names
        return [1.0] * len(misc)
