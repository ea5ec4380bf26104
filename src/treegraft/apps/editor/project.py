"""The folder of a treebank in the making.

project.json     the format version, the language, and the model that it started from
text.conllu      every sentence as its source last had it
trees.conllu     those that the annotator has worked on, or that came with a person's arcs
removed.conllu   those that the annotator has removed
lost.conllu      trees that another program dropped from trees.conllu, and that were let go
.trees.backup    trees.conllu as the editor last knew it
model/           the parser, as it has learnt so far

Each change replaces `trees.conllu` as a whole before it is confirmed, so there is no log to replay,
and no moment at which a kill would leave half a change. Format 1 lacked the three files after it.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from treegraft.apps.editor.entries import Entry, without_arcs, without_notes
from treegraft.apps.editor.files import read_entries, stamp_of, unused_name, write_entries
from treegraft.apps.editor.matching import coverage, vanished
from treegraft.corpus.sentence import Sentence
from treegraft.support.errors import InputError
from treegraft.support.files import remove_partials, write_json
from treegraft.support.record import Record

FORMAT_VERSION = 2
DESCRIPTION, TEXT, TREES = "project.json", "text.conllu", "trees.conllu"
REMOVED, LOST, BACKUP = "removed.conllu", "lost.conllu", ".trees.backup"


class Description(Record):
    format_version: int = FORMAT_VERSION
    language: str
    start: str


class Project:
    """An open project folder, locked so that only one process has it open at a time."""

    def __init__(self, folder: Path, new: Description | None = None) -> None:
        """Open the project in `folder`, or create it from `new` if there is none yet."""
        self.folder, self.model, self._trees = folder, folder / "model", folder / TREES
        self.description = _read_description(folder, new)
        try:
            self._lock = FileLock(folder / ".lock").acquire(blocking=False).lock
        except Timeout:
            raise InputError(f"{folder}: another `treegraft annotate` has it open") from None
        try:
            self._open()
        except BaseException:
            self.close()
            raise

    def _open(self) -> None:
        folder = self.folder
        remove_partials(self.model)
        self.originals = read_entries(folder / TEXT)
        self._removed = read_entries(folder / REMOVED)
        self._known = read_entries(folder / BACKUP)  # the trees that the editor last saw whole
        trees = _whole_trees(folder, self.originals)
        if not self.originals and (trees or (folder / TEXT).exists()):
            raise InputError(
                f"{folder / TEXT}: is gone or empty; put it back, or copy {TREES} there to go on "
                "with those sentences alone"
            )
        self._take(trees, stamp_of(self._trees))
        if self.description.format_version < FORMAT_VERSION:
            self.describe(format_version=FORMAT_VERSION)

    def close(self) -> None:
        self._lock.release()

    def describe(self, **changes: object) -> None:
        """Change what `project.json` says."""
        self.description = self.description.model_copy(update=changes)
        write_json(self.folder / DESCRIPTION, self.description.model_dump())

    def refresh(self) -> None:
        """Reload the trees if another program has changed their file. This writes none of them."""
        stamp = stamp_of(self._trees)
        if not stamp:
            raise InputError(f"the file {self._trees} is gone; put it back")
        if stamp != self._stamp:
            self._take(read_entries(self._trees, (e.name for e in self.originals)), stamp)

    def _take(self, trees: list[Entry], stamp: tuple[int, ...] | None) -> None:
        """Adopt the content of trees.conllu. Trees that it has lost stay, until the user decides.

        A script may still be writing the file, however long it has been still.
        """
        removed = {entry.name for entry in self._removed}
        self.missing = vanished([e for e in self._known if e.name not in removed], trees)
        if not self.missing:
            self._know(trees)
        self._arrange([*trees, *self.missing])
        self._stamp = stamp

    def _know(self, trees: list[Entry]) -> None:
        if [e.conllu for e in trees] != [e.conllu for e in self._known]:
            with suppress(OSError):  # on a full disk, the trees themselves matter more
                write_entries(self.folder / BACKUP, trees, like=self._trees)
        self._known = trees

    def _arrange(self, trees: Sequence[Entry]) -> None:
        """Put the trees, the removed sentences and the rest of the text in the text's order."""
        names = {entry.name for entry in trees}
        worked = [*trees, *(entry for entry in self._removed if entry.name not in names)]
        self.places = coverage(worked, self.originals)
        covered = {place for places in self.places.values() for place in places}
        names.update(entry.name for entry in worked)
        self._untouched = set[Entry]()
        for place, entry in enumerate(self.originals):
            if place in covered:
                continue
            if entry.has_arcs:  # its tree was taken out of trees.conllu
                entry = Entry(without_arcs(entry.sentence))
            if entry.name in names:  # another program has given its name to a tree
                free = self.unused_name(entry.name, names)
                entry = Entry(entry.sentence.with_comments({"sent_id": free}))
            self.places[entry] = [place]
            self._untouched.add(entry)
        order = {entry: (self.places[entry] or [len(self.originals)])[0] for entry in self.places}
        self.entries = sorted([*worked, *self._untouched], key=order.__getitem__)

    def is_untouched(self, entry: Entry) -> bool:
        return entry in self._untouched

    def find(self, name: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.name == name), None)

    def unused_name(self, name: str, taken: set[str] | None = None) -> str:
        taken = {entry.name for entry in self.entries} if taken is None else taken
        return unused_name(name, taken | {entry.name for entry in self.originals})

    def replace(self, old: Sequence[Entry], new: Sequence[Entry]) -> None:
        """Replace the entries `old` with `new`. If saving fails, nothing changes."""
        start = self.entries.index(old[0])
        after = [entry for entry in self.entries[start:] if entry not in old]
        entries = [*self.entries[:start], *new, *after]
        self._save([entry for entry in entries if entry not in self._untouched])
        places = sorted({place for entry in old for place in self.places[entry]})
        self.places |= dict.fromkeys(new, places)
        self.entries = entries

    def update(self, originals: list[Entry], worked: Sequence[Entry]) -> None:
        """Store a new state of the text, and of the entries that have been worked on."""
        if not self.originals:  # a new project has both files, whenever it is killed
            self._save([])
            write_entries(self.folder / TEXT, originals)
        self._save(worked)
        write_entries(self.folder / TEXT, originals)
        self.originals = originals
        self._arrange(self._known)

    def settle(self, put_back: bool) -> None:
        """Put the `missing` trees back into trees.conllu, or else move them to lost.conllu."""
        missing = self.missing
        if missing and not put_back:
            earlier = read_entries(self.folder / LOST)
            write_entries(self.folder / LOST, [*earlier, *missing], like=self._trees)
        gone = self._untouched.union(() if put_back else missing)
        self.missing = []
        try:
            self._save([entry for entry in self.entries if entry not in gone])
        except OSError:
            self.missing = missing
            raise
        self._arrange(self._known)

    def _save(self, worked: Sequence[Entry]) -> None:
        if self.missing:
            raise InputError(
                f"{TREES} has lost {len(self.missing):,} of its trees, so nothing was saved. If a "
                "program is still writing it, wait; or else say on the page what to do with them"
            )
        trees = [entry for entry in worked if entry.status != "removed"]
        removed = [entry for entry in worked if entry.status == "removed"]
        # A sentence that moves is written to its new file first.
        if len(removed) > len(self._removed):
            write_entries(self.folder / REMOVED, removed, like=self._trees)
        write_entries(self._trees, trees)
        self._stamp = stamp_of(self._trees)
        if len(removed) <= len(self._removed) and removed != self._removed:
            write_entries(self.folder / REMOVED, removed, like=self._trees)
        self._removed = removed
        self._know(trees)


def accepted_trees(folder: Path) -> list[Sentence]:
    """Return a project's accepted trees, without the editor's notes. It may be open meanwhile."""
    return [
        without_notes(entry.sentence) for entry in _trees_of(folder) if entry.status == "accepted"
    ]


def export(folder: Path) -> tuple[list[Sentence], str]:
    """Return a project's accepted trees without any guessed cell, and a summary for the user."""
    entries = _trees_of(folder)
    trees = [without_notes(entry.own) for entry in entries if entry.status == "accepted"]
    if not trees:
        raise InputError("no tree has been accepted yet, so there is nothing to export")
    summary = f"Accepted trees: {len(trees):,}."
    if started := sum(entry.status == "started" for entry in entries):
        summary += f" Trees that are started but not accepted, and so are left out: {started:,}."
    return trees, summary


def _trees_of(folder: Path) -> list[Entry]:
    _read_description(folder, None)
    return _whole_trees(folder, ())


def _whole_trees(folder: Path, originals: Sequence[Entry]) -> list[Entry]:
    """Read trees.conllu, or raise `InputError` if it is gone or has been emptied."""
    path, backup = folder / TREES, folder / BACKUP
    trees = read_entries(path, (entry.name for entry in originals))
    if not trees and backup.exists() and backup.stat().st_size:
        raise InputError(
            f"{path}: is gone or empty. {backup} has the trees as the editor last saw them: copy "
            "it there, or delete it to go on without them"
        )
    if not path.exists() and (folder / TEXT).exists():
        raise InputError(f"{path}: is gone; put it back, or make an empty one to start anew")
    return trees


def _read_description(folder: Path, new: Description | None) -> Description:
    path = folder / DESCRIPTION
    if not path.exists():
        if not new:
            raise InputError(f"{folder}: not a project; to start one, give a text and --language")
        if any((folder / name).exists() for name in ("model", TEXT, TREES)):
            raise InputError(f"{folder}: has a model, {TEXT} or {TREES} that is not a project's")
        write_json(path, new.model_dump())
    try:
        description = Description.model_validate_json(path.read_bytes())
    except ValidationError:
        raise InputError(f"{path}: is damaged, or from a later treegraft") from None
    if description.format_version > FORMAT_VERSION:
        raise InputError(f"{path}: has format {description.format_version}; upgrade treegraft")
    return description
