"""An editing session on a project: what the page is shown, and what its edits do."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from threading import RLock
from typing import NamedTuple

from pydantic import BaseModel

from treegraft.apps.editor import edits
from treegraft.apps.editor.actions import edited
from treegraft.apps.editor.background import Background
from treegraft.apps.editor.entries import (
    COVERS,
    FIRST_GUESS,
    SKIPPED,
    Entry,
    with_first_guess,
    with_score,
    without_arcs,
    without_notes,
)
from treegraft.apps.editor.learner import Learner
from treegraft.apps.editor.project import Project
from treegraft.apps.editor.sources import SOURCE
from treegraft.corpus.conllu import FEATS, HEAD
from treegraft.corpus.glossary import glossary_of, lend_glosses
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.trees import obstacles
from treegraft.model.annotator import prepared
from treegraft.model.choices import Choices, with_choices
from treegraft.support.errors import InputError

RANKS = "new", "started", "skipped", "accepted", "removed"  # in which sentences are offered
UNJUDGED = "skip", "remove", "note", "gloss"  # actions that say nothing of the parser's guess


class Stale(InputError):
    """An edit refers to a version of a sentence that is no longer current."""


class Edit(BaseModel, extra="forbid"):
    """A request from the page. It holds all that the page showed, so a restart loses nothing."""

    id: str
    version: str
    cells: dict[str, list[str]]  # by the names in `edits.CELLS`
    action: str
    word: int = 0
    value: str = ""
    tab: str = ""  # each of the browser's tabs undoes its own edits


class View(NamedTuple):
    """A sentence as the page has it: the annotator's cells, and the parser's around them."""

    entry: Entry
    shown: Sentence
    choices: Choices | None = None  # None until it has been parsed again
    notice: str = ""


class _Step(NamedTuple):
    action: str
    old: Sequence[Entry]
    new: Sequence[Entry]


class Session:
    def __init__(self, project: Project, learner: Learner, learns: bool = True) -> None:
        self.project, self.learner = project, learner
        self.background = Background(project, learner, learns)
        self._history: dict[str, list[_Step]] = defaultdict(list)
        self._lock = RLock()
        self._glossary = _glossary_of(project.entries)

    def close(self) -> None:
        self.background.close()
        self.project.close()

    def entries(self) -> list[Entry]:
        with self._lock:
            before = self.project.entries
            self.project.refresh()
            if self.project.entries is not before:
                self._glossary = _glossary_of(self.project.entries)
                self.background.wake()
            return self.project.entries

    def settle(self, put_back: bool) -> None:
        """Decide on the trees that another program has dropped. `Project.settle` says how."""
        with self._lock:
            self.entries()
            self.project.settle(put_back)

    def go(self, way: str, name: str) -> Entry:
        """Return the entry to show next, starting from the sentence called `name`.

        `way` is `here`, `back` or `on` in the text's order, or `best` for the one most worth
        checking.
        """
        entries = [e for e in self.entries() if e.status != "removed" or e.name == name]
        entries = entries or self.project.entries
        place = next((n for n, entry in enumerate(entries) if entry.name == name), None)
        if place is not None and way != "best":
            return entries[(place + {"back": -1, "on": 1}.get(way, 0)) % len(entries)]
        after = 0 if place is None else place + 1
        names = {entry.name: entry for entry in entries}
        upcoming = [names[e.name] for e in self.background.upcoming if e.name in names]
        order = [*(e for e in upcoming if e.name != name), *entries[after:], *entries[:after]]
        return min(order, key=lambda entry: RANKS.index(entry.status))

    def show(self, entry: Entry) -> View:
        """Parse an entry around the annotator's cells, and return its view.

        A draft that came with the text is shown as it is, until the parser has learnt something. If
        another program left arcs that fit no tree, they are laid on top of a free parse.
        """
        draft, given = entry.sentence, entry.own
        shows_draft = draft.guessed and not self.learner.has_learnt and not any(obstacles(draft))
        if shows_draft:
            given = draft.with_guessed([guessed & {FEATS} for guessed in given.guessed])
        given = lend_glosses(given, self._glossary)
        parsed, choices = with_choices(self.learner.pipeline, given, keep=entry.is_sound)
        shown = _overlaid(entry, parsed)
        if parsed.confidence and not (shows_draft and None not in draft.heads):
            shown = shown.with_confidence(parsed.confidence)
        return View(entry, shown, choices)

    def glossed(self, sentence: Sentence) -> Sentence:
        """Return a sentence with the glosses that the parser guesses, to be shown and never saved.

        A form's gloss elsewhere in the project comes before those of the model's lexicons.
        """
        return prepared(lend_glosses(sentence, self._glossary), self.learner.pipeline.components)

    def edit(self, edit: Edit) -> View:
        """Apply an edit, save it to disk, and return the new view.

        The sentence is not parsed again: the rest of the tree stays as it was shown.
        """
        with self._lock:
            entries, entry = self.entries(), self.project.find(edit.id)
            if not entry:
                raise Stale("That sentence has been joined or renamed elsewhere. Here is another.")
            if entry.version != edit.version:
                raise Stale("This sentence was changed elsewhere. Here it is as it now stands.")
            old, shown = [entry], _as_shown(entry, edit.cells)
            sentence = entry.sentence
            if edit.action not in UNJUDGED:
                sentence = with_first_guess(entry, shown).with_comments({SKIPPED: None})
            if edit.action == "join_sentences":
                later = [e for e in entries[entries.index(entry) + 1 :] if e.status != "removed"]
                if not later:
                    raise InputError("this is the last sentence")
                old.append(later[0])
            new = self._edited(old, sentence.with_comments({SOURCE: None}), shown, edit)
            if any(each.forms != shown.forms for each in new):
                new = [each.with_comments({FIRST_GUESS: None}) for each in new]
            changed = [Entry(with_score(each)) for each in new]
            self._replace(old, changed)
            self._history[edit.tab].append(_Step(edit.action, old, changed))
            return View(changed[0], _overlaid(changed[0], shown), None, _notice(old, changed))

    def _edited(
        self, old: Sequence[Entry], sentence: Sentence, shown: Sentence, edit: Edit
    ) -> list[Sentence]:
        if edit.action not in ("split_sentence", "join_sentences"):
            return [edited(sentence, shown, edit.action, edit.word, edit.value)]
        places = sorted({place for entry in old for place in self.project.places[entry]})
        covers = {COVERS: " ".join(self.project.originals[place].name for place in places) or None}
        own = without_arcs(sentence, guesses_only=True)
        if edit.action == "join_sentences":
            following = without_notes(without_arcs(old[1].sentence, guesses_only=True))
            return [edits.join_sentences(own, following).with_comments(covers)]
        first, second = edits.split_sentence(own, edit.word)
        second = second.with_comments({"sent_id": self.project.unused_name(old[0].name)})
        return [first.with_comments(covers), second.with_comments(covers)]

    def undo(self, tab: str) -> View:
        """Take back the last edit of one of the browser's tabs."""
        with self._lock:
            history, entries = self._history[tab], self.entries()
            if not history:
                raise InputError("there is nothing to undo in this tab")
            step = history[-1]
            current = [e for e in entries if e.name in {entry.name for entry in step.new}]
            if [e.version for e in current] != [entry.version for entry in step.new]:
                history.pop()
                raise InputError(
                    f"sentence {step.old[0].name} has since been changed in another tab or "
                    "program, so this edit cannot be undone"
                )
            self._replace(current, step.old)
            history.pop()
        notice = f"Undone: {step.action.replace('_', ' ')}, in sentence {step.old[0].name}."
        return self.show(step.old[0])._replace(notice=notice)

    def _replace(self, old: Sequence[Entry], new: Sequence[Entry]) -> None:
        self.project.replace(old, new)
        if _glossary_of(old) != _glossary_of(new):
            self._glossary = _glossary_of(self.project.entries)
        self.background.wake()


def _glossary_of(entries: Sequence[Entry]) -> dict[str, str]:
    return glossary_of(entry.sentence for entry in entries if "Gloss=" in entry.conllu)


def _as_shown(entry: Entry, cells: Mapping[str, Sequence[str]]) -> Sentence:
    """Return an entry with the cells that the page had in those that are left to the parser."""
    columns: dict[int, Sequence[object]] = {}
    heads = {str(head): head for head in range(len(entry.sentence) + 1)}
    for name, column in edits.CELLS.items():
        found = cells.get(name, ())
        if len(found) != len(entry.sentence) or not all(
            re.fullmatch(r"[^\t\r\n]+", c) for c in found
        ):
            raise InputError(f"an edit needs the {name} of each word, as the page shows it")
        columns[column] = list(map(heads.get, found)) if column == HEAD else found
    return _overlaid(entry, entry.sentence.with_columns(columns))


def _overlaid(entry: Entry, guessed: Sentence) -> Sentence:
    """Return an entry's sentence with its open cells from `guessed`, if the words are the same."""
    given = entry.sentence
    if guessed.forms != given.forms:
        return given
    columns = {}
    for column in edits.CELLS.values():
        old, new = (s.heads if column == HEAD else s.column(column) for s in (given, guessed))
        choices = zip(entry.open_cells(column), new, old, strict=True)
        columns[column] = [guess if is_open else cell for is_open, guess, cell in choices]
    return given.with_columns(columns)


def _notice(old: Sequence[Entry], new: Sequence[Entry]) -> str:
    if new[0].status == "removed":
        return f"Sentence {new[0].name} is removed. Search for is:removed to put it back."
    if any(e.status == "accepted" for e in old) and any(e.status != "accepted" for e in new):
        return (
            "After that edit, part of the tree is the parser's guess. Accept the tree again, or "
            "it will not be exported."
        )
    return ""
