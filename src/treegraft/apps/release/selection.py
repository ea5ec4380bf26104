"""Choosing the trees that go into a treebank's release, and grouping them into documents.

A source is a CoNLL-U file, or a project: the folder in which the editor keeps a text and its trees.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from treegraft.apps.editor.project import accepted_trees
from treegraft.apps.release.tidying import opening_of, tidied, usable_id, with_openings
from treegraft.corpus.conllu import COLUMNS
from treegraft.corpus.files import read_conllu
from treegraft.corpus.guesses import has_guessed_tree
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.trees import is_whole, obstacles, with_open_heads
from treegraft.evaluation.matching import by_id, by_id_and_text, by_text, counterparts
from treegraft.reading.formats import read
from treegraft.reading.treebanks import TREES
from treegraft.support.files import base_name

# The reasons for leaving a sentence out, as the user reads them.
NOT_ACCEPTED = "not accepted in the editor"
GUESSED = "has a parser's unchecked guesses; if you have checked them all, give --checked"
UNFINISHED = "a word lacks its tag, head or relation"
STARRED = "marked as ungrammatical, by `# grammatical = no`"
NO_TREE = "its arcs are not one tree"
REPEATED = "given again later, with the same tree"
REPLACED = "given again later with another tree, which is the one that is released"


class Candidate(NamedTuple):
    """A sentence of a source, which is released unless it has a `fault`."""

    sentence: Sentence
    source: Path
    number: int  # in its source, from 1
    fault: str | None  # why it cannot be released

    @property
    def name(self) -> str:
        return by_id(self.sentence) or f"{self.source.resolve().name.split('.')[0]}-{self.number}"


class Document(NamedTuple):
    sentences: Sequence[Sentence]
    is_marked: bool  # whether it starts with `# newdoc`, which a source's first one may lack

    @property
    def words(self) -> int:
        return sum(map(len, self.sentences))


@dataclass
class Selection:
    """The documents to release, and a record of what was left out or changed."""

    documents: list[Document] = field(default_factory=list)
    left_out: dict[str, list[str]] = field(default_factory=dict)  # sentences' names, by reason
    blanked: Counter[str] = field(default_factory=Counter)  # guessed cells, by column
    renamed: list[str] = field(default_factory=list)

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for document in self.documents for sentence in document.sentences]


def select(sources: Sequence[Path], checked: bool) -> Selection:
    """Take the sources' finished trees in the order of their text, and note what is left out.

    A file's trees that are marked as a parser's guesses are taken only if `checked` is true.
    """
    selection, taken = Selection(), set[str]()
    candidates = [each for source in sources for each in _candidates(source, checked)]
    for document in _documents(_latest_versions(candidates, selection)):
        newdoc, newpar = opening_of(document[0].sentence, "newdoc"), None
        is_marked, sentences = newdoc is not None, []
        for each in document:
            newpar = opening_of(each.sentence, "newpar") or newpar
            if each.fault:
                _leave_out(each, each.fault, selection)
                continue
            name = usable_id(each.name, taken)
            taken.add(name)
            if by_id(each.sentence) not in (None, name):
                selection.renamed.append(f"{each.name} in {base_name(each.source)} is now {name}")
            selection.blanked.update(COLUMNS[c] for word in each.sentence.guessed for c in word)
            # A document or a paragraph starts with the first of its sentences that is released.
            sentences.append(with_openings(tidied(each.sentence, name), newdoc, newpar))
            newdoc = newpar = None
        if sentences:
            selection.documents.append(Document(sentences, is_marked))
    return selection


def _candidates(source: Path, checked: bool) -> Iterator[Candidate]:
    judged: Iterable[tuple[Sentence, bool]]
    if source.is_dir():
        judged = _project_sentences(source)
    else:
        judged = ((each, True) for each in read(source, replace(TREES, checked=checked)) if each)
    for number, (sentence, is_accepted) in enumerate(judged, 1):
        sentence = with_open_heads(sentence)
        yield Candidate(sentence, source, number, _fault(sentence) if is_accepted else NOT_ACCEPTED)


def _project_sentences(folder: Path) -> Iterator[tuple[Sentence, bool]]:
    """Yield a project's sentences in the order of its text, each with whether it is accepted.

    Unaccepted sentences are needed to report them as left out, and for their `# newdoc` lines.
    """
    trees, text = accepted_trees(folder), list(filter(None, read_conllu(folder / "text.conllu")))
    places = counterparts(trees, text, by_id_and_text, by_id)
    worked_on, done = set(places.values()), 0
    for index, tree in enumerate(trees):
        if index in places:
            place = places[index]
            yield from ((text[n], False) for n in range(done, place) if n not in worked_on)
            done, spelt = max(done, place + 1), by_text(text[place])
            # Skip the next sentences of the text if the annotator joined them into this tree.
            while done < len(text) and by_text(tree).startswith(spelt + by_text(text[done])):
                done, spelt = done + 1, spelt + by_text(text[done])
        yield tree, True
    yield from ((text[n], False) for n in range(done, len(text)) if n not in worked_on)


def _fault(sentence: Sentence) -> str | None:
    """Return the reason why the sentence cannot be released, or None if it can."""
    if sentence.comment("grammatical") == "no":
        return STARRED
    if not is_whole(sentence):
        return UNFINISHED
    if has_guessed_tree(sentence):
        return GUESSED
    return NO_TREE if any(obstacles(sentence)) else None


def _latest_versions(candidates: Sequence[Candidate], selection: Selection) -> list[Candidate]:
    """Keep one version of each sentence: the last that can be released, in the first one's place.

    Versions have the same `sent_id` and the same text.
    """
    versions: dict[object, list[Candidate]] = {}
    for index, each in enumerate(candidates):
        versions.setdefault(by_id_and_text(each.sentence) or index, []).append(each)
    latest = []
    for group in versions.values():
        first = group[0]
        *earlier, last = [each for each in group if not each.fault] or group[-1:]
        for each in earlier:
            is_same = tidied(each.sentence, "").rows() == tidied(last.sentence, "").rows()
            _leave_out(each, REPEATED if is_same else REPLACED, selection)
        openings = (opening_of(first.sentence, unit) for unit in ("newdoc", "newpar"))
        sentence = with_openings(last.sentence, *openings)
        latest.append(first._replace(sentence=sentence, fault=last.fault))
    return latest


def _documents(candidates: Iterable[Candidate]) -> list[list[Candidate]]:
    """Group the sentences, starting a document at each `# newdoc` and each new source."""
    documents: list[list[Candidate]] = []
    for each in candidates:
        is_same_source = documents and documents[-1][-1].source == each.source
        if opening_of(each.sentence, "newdoc") or not is_same_source:
            documents.append([])
        documents[-1].append(each)
    return documents


def _leave_out(candidate: Candidate, reason: str, selection: Selection) -> None:
    where = base_name(candidate.source.resolve())
    selection.left_out.setdefault(reason, []).append(f"{candidate.name} ({where})")
