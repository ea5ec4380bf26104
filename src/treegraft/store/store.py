"""Where results are kept, each under the hash of its recipe.

<rule>/<key>/recipe.json   what to make; written when the study is planned
<rule>/<key>/out/          the result; it gets this name only when it is whole
<rule>/<key>/log           the log of the attempt that made the result
<rule>/<key>/<name>.done   what Snakemake sees, and may delete without losing the result
<rule>/<key>/<name>.log    the log of the latest attempt, which Snakemake deletes before each
<rule>/<key>/checked       how the result's files stood when they last had their checksums
<rule>/<key>/outdated      the result is to be made again, and stays until the new one is whole
<rule>/<key>/resume/       the state of unfinished training
<rule>/<key>/advice.json   for a download: mirrors and the like, which may change at any time
file/<hash>/path           where a local file with this content was last seen
inputs/<hash>/<name>       a file that was made for the store, not found
users/<name>               a lock of each command that is at work
notes/<name>.json          what holds for the whole store
"""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

from filelock import FileLock, Timeout
from pydantic_core import to_json

from treegraft.store.recipe import FILE, KEY_LENGTH, KINDS, Recipe
from treegraft.support.checksums import damaged_file, files_in, seal
from treegraft.support.errors import InputError
from treegraft.support.files import atomic, read_json, write_json, write_lines
from treegraft.support.locks import is_held
from treegraft.support.progress import report

FORMAT_VERSION = 3  # `migrations` says how the earlier formats differed
RESUME, CHECKED, OUTDATED, LOG = "resume", "checked", "outdated", "log"
LONGEST_NAME = 120  # of a job, within the names of its files
KEY = f"[0-9a-f]{{{KEY_LENGTH}}}"
# The files that a store makes outside its jobs' folders and `inputs`.
OWN_FILES = re.compile(
    rf"{FILE}/[0-9a-f]{{64}}/path|digests/{KEY}|users/[0-9a-f]{{32}}"
    r"|notes/(format|precision|unjudged_transformers|berkeley_licence_accepted"
    r"|(sizes|fingerprints|parsers)/(.+/)?[0-9a-f]{12,}(/.+)?)\.(json|lock)"
)
Kind = TypeVar("Kind", bound=Recipe)


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.planned: dict[str, str] = {}  # the refs given to `add`, and their labels
        self.sizes: dict[str, Any] | None = None  # of corpora, while no job can change them
        self._recipes: dict[str, Recipe] = {}
        self._by_key: dict[str, str] = {}
        self._names: dict[str, str] = {}
        self._new_texts: list[Path] = []

    def add(self, recipe: Recipe, label: str) -> str:
        """Store a recipe and return its ref. `label` is for people, and no part of the key."""
        ref = recipe.ref()
        if ref not in self.planned:
            self._recipes[ref], self.planned[ref] = recipe, label
            self._by_key[ref.partition("/")[2]] = ref
            head = {"format_version": FORMAT_VERSION, "label": label, "version": recipe.version}
            text = to_json(head | {"recipe": recipe}, indent=1) + b"\n"  # faster than `write_json`
            if not _has_recipe(path := self.root / ref / "recipe.json", text):
                with atomic(path) as partial:
                    partial.write_bytes(text)
        return ref

    def set_job_options(self, ref: str, options: dict[str, Any]) -> None:
        """Save a job's options that are no part of its key, such as a download's mirrors."""
        if _read_note(self.root / ref / "advice.json") != options:
            write_json(self.root / ref / "advice.json", options)

    def job_options(self, ref: str) -> dict[str, Any]:
        return read_json(self.root / ref / "advice.json")

    def add_file(self, path: Path) -> str:
        """Register a local file under the hash of its content, and return its ref."""
        ref = f"{FILE}/{self.digest(path)}"
        note = self.root / ref / "path"
        if not note.exists() or note.read_bytes() != os.fsencode(path):
            with atomic(note) as partial:
                partial.write_bytes(os.fsencode(path))
        return ref

    def add_text(self, text: str, name: str) -> str:
        """Save `text` in the store as a local file called `name`, and return its ref."""
        content = text.encode()
        path = self.root / "inputs" / hashlib.sha256(content).hexdigest()[:KEY_LENGTH] / name
        if not path.parent.exists():
            self._new_texts.append(path)
        if not path.exists() or path.read_bytes() != content:
            with atomic(path) as partial:
                partial.write_bytes(content)
        return self.add_file(path)

    def discard_new_texts(self) -> None:
        """Delete the files that `add_text` has added, for a plan that is not to be run."""
        while self._new_texts:
            shutil.rmtree(self._new_texts.pop().parent, ignore_errors=True)

    def note(self, name: str) -> Any:
        """Read a store-wide note, or return None if it is missing or damaged."""
        return _read_note(self.root / f"notes/{name}.json")

    def update_note(self, name: str, change: Callable[[Any], Any]) -> Any:
        """Replace a note by `change(old)` under a lock, and return the new content."""
        with FileLock(self.root / f"notes/{name}.lock"):
            old = self.note(name)
            new = change(old)
            if new != old:
                write_json(self.root / f"notes/{name}.json", new)
        return new

    def digest(self, path: Path) -> str:
        """Return a file's SHA-256, which is cached until the file is touched."""
        status = path.stat()
        state = f"{path.resolve()} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        note = self.root / "digests" / hashlib.sha256(os.fsencode(state)).hexdigest()[:KEY_LENGTH]
        if not re.fullmatch("[0-9a-f]{64}", digest := str(_read_note(note))):
            with path.open("rb") as file:
                write_json(note, digest := hashlib.file_digest(file, "sha256").hexdigest())
        return digest

    def recipe(self, ref: str, kind: type[Kind]) -> Kind:
        if ref not in self._recipes:
            path = self.root / ref / "recipe.json"
            try:
                if (stored := read_json(path))["format_version"] <= FORMAT_VERSION:
                    kind_ = KINDS[ref.partition("/")[0]]
                    self._recipes[ref] = kind_.model_validate(stored["recipe"])
            except (ValueError, KeyError, TypeError, FileNotFoundError):
                raise InputError(f"{path}: is damaged; delete it, and run this again") from None
            if ref not in self._recipes:
                raise InputError(
                    f"{self.root / ref}: written by a newer treegraft; upgrade treegraft"
                )
        recipe = self._recipes[ref]
        assert isinstance(recipe, kind)
        return recipe

    def find(self, key: str) -> str:
        """Return the ref with this key, which no two rules share."""
        if key not in self._by_key:
            found = (rule for rule in KINDS if (self.root / rule / key).is_dir())
            self._by_key[key] = f"{next(found, '*')}/{key}"
        return self._by_key[key]

    def label(self, ref: str) -> str:
        if ref.startswith(f"{FILE}/"):
            return self.path(ref).name
        return self.planned.get(ref) or read_json(self.root / ref / "recipe.json")["label"]

    def refs(self, rule: str = "*") -> list[str]:
        """Return the ref of every job that has ever been planned here, or those of one rule."""
        folders = (path.parent for path in self.root.glob(f"{rule}/*/recipe.json"))
        own = (folder for folder in folders if re.fullmatch(KEY, folder.name))
        return sorted(f"{folder.parent.name}/{folder.name}" for folder in own)

    def has(self, ref: str) -> bool:
        """Whether a job is finished: it has a result, and no `Renewal` has asked for another."""
        return self.path(ref).exists() and not self.root.joinpath(ref, OUTDATED).exists()

    def name(self, ref: str) -> str:
        """Return a job's name for use in paths: the label under which it was first planned."""
        if ref not in self._names:
            label = read_json(self.root / ref / "recipe.json")["label"]
            words = re.findall(r"[A-Za-z0-9.+-]+", label)
            self._names[ref] = "_".join(words)[-LONGEST_NAME:] or "job"
        return self._names[ref]

    def marker(self, ref: str) -> Path:
        """Return the path of the file that stands for a job's result in the workflow."""
        return self.root.joinpath(ref, f"{self.name(ref)}.done")

    def latest_log(self, ref: str) -> Path:
        """Return the path to which the workflow sends the messages of a job's latest attempt."""
        return self.root.joinpath(ref, f"{self.name(ref)}.log")

    def path(self, ref: str, name: str = "") -> Path:
        """Return the path of a job's result folder, of a file in it, or of a local file.

        A local file that has changed since it was planned raises an `InputError`.
        """
        kind, key, *file = ref.split("/")
        if kind != FILE:
            return self.root.joinpath(kind, key, "out", *file, name)
        path = Path(os.fsdecode((self.root / ref / "path").read_bytes()))
        if self.digest(path) != key:
            raise InputError(f"{path}: changed after the study was planned; run the workflow again")
        return path

    def build(self, ref: str, make: Callable[[Path], None]) -> bool:
        """Have `make` fill a new folder unless the job is finished, and return whether it did.

        One process at a time builds a result.
        """
        with FileLock(self.root / ref / "lock"):
            self._drop_if_damaged(ref)
            is_needed = not self.has(ref)
            if is_needed:
                self._make(ref, make)
            self._remove(ref, RESUME)
            write_lines(self.marker(ref), [ref])
        return is_needed

    def _make(self, ref: str, make: Callable[[Path], None]) -> None:
        folder = self.root / ref
        self._remove(ref, ".*.partial")  # left by a kill
        with atomic(self.path(ref)) as partial:
            partial.mkdir()
            make(partial)
            seal(partial)
            for _, file in files_in(partial):
                with file.open("ab") as written:  # Windows syncs only what it may write
                    os.fsync(written.fileno())  # or a lost node could leave it hollow
            self._set_aside(ref)
            if self.latest_log(ref).exists():
                shutil.copyfile(self.latest_log(ref), folder / LOG)
        self._unlink(ref, OUTDATED)
        self._remove(ref, ".*.partial")
        write_json(folder / CHECKED, self._state(ref))

    def _state(self, ref: str) -> str:
        """Return a hash that changes when any file of a result is touched."""
        found = ((name, path.stat()) for name, path in files_in(self.path(ref)))
        text = " ".join(f"{name} {s.st_size} {s.st_mtime_ns} {s.st_ctime_ns}" for name, s in found)
        return hashlib.sha256(os.fsencode(text)).hexdigest()[:KEY_LENGTH]

    def _damage(self, ref: str) -> Path | None:
        """Return a result's first damaged file, or None. Files are reread only once touched."""
        checked, out = self.root / ref / CHECKED, self.path(ref)
        if not self.has(ref) or _read_note(checked) == (state := self._state(ref)):
            return None
        if not (file := damaged_file(out)):
            with suppress(OSError):  # a store may be read where it cannot be written
                write_json(checked, state)
        return file

    def _drop_if_damaged(self, ref: str) -> None:
        if file := self._damage(ref):
            report(f"warning: {file} is damaged or missing, so its job will run again")
            self._drop(ref)

    def is_sound(self, ref: str) -> bool:
        """Whether the store has an undamaged result for `ref`. A damaged one is deleted."""
        if self._damage(ref):
            with FileLock(self.root / ref / "lock"):
                self._drop_if_damaged(ref)
        return self.has(ref)

    def mend(self, refs: Iterable[str] | None = None, check: bool = True) -> None:
        """Give a marker to just those jobs that are finished, with all that they need.

        `refs` are by default all the planned jobs, and each must come after those that it needs.
        With `check`, damaged results are deleted first.
        """
        for ref in self.planned if refs is None else refs:
            marker = self.marker(ref)
            is_finished = self.is_sound(ref) if check else self.has(ref)
            try:
                ages = self._ages_of_needs(ref) if is_finished else None
            except FileNotFoundError:  # one of them has no marker
                ages = None
            if ages is None:
                marker.unlink(missing_ok=True)
            elif not marker.exists():
                write_lines(marker, [ref])
                age = max([self.path(ref).stat().st_mtime_ns, *ages])
                os.utime(marker, ns=(age, age))  # or all that follows it would seem out of date

    def _ages_of_needs(self, ref: str) -> list[int]:
        def age(need: str) -> int:
            return self.marker(need).stat().st_mtime_ns

        return list(map(age, self.recipe(ref, Recipe).needs(self, age)))

    def holds_work(self, ref: str) -> bool:
        return any(map(Path.is_dir, (self.root / ref).iterdir()))

    def size(self, ref: str) -> int:
        """Return the bytes that `delete` would free. A migrated result's shared files count 0."""
        folders = filter(Path.is_dir, (self.root / ref).iterdir())
        files = (file.stat() for folder in folders for file in folder.rglob("*") if file.is_file())
        return sum(file.st_size for file in files if file.st_nlink == 1)

    def delete(self, ref: str) -> bool:
        """Delete a result unless its job is running, and return whether it was deleted.

        The recipe stays, for any job that is waiting to run.
        """
        try:
            with FileLock(self.root / ref / "lock", blocking=False):
                self._unlink(ref, f"*{LOG}")
                self._drop(ref)
        except Timeout:
            return False
        return True

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Hold a lock that keeps `empty` from deleting the store."""
        lock = self.root / f"users/{uuid4().hex}"
        try:
            with FileLock(lock):
                yield
        finally:
            lock.unlink(missing_ok=True)

    def empty(self) -> None:
        """Delete all that a store holds, and nothing else in its folder."""
        if (self.root / "configs").exists():
            raise InputError(f"{self.root}: this is a study's store; see `treegraft clean`")
        if any(map(is_held, self.root.glob("users/*"))):
            raise InputError(f"{self.root}: a command is at work in it; wait until that has ended")
        folders = {self.root}
        for ref in self.refs():
            shutil.rmtree(self.root / ref)
            folders.add((self.root / ref).parent)
        others = (p for p in self.root.rglob("*") if OWN_FILES.fullmatch(self._relative(p)))
        for file in [*self.texts(), *filter(Path.is_file, others)]:
            file.unlink()
            folders.update(self.root / folder for folder in file.relative_to(self.root).parents)
        for folder in sorted(folders | {self.root / "users"}, reverse=True):
            with suppress(OSError):  # it holds something of the user's
                folder.rmdir()

    def texts(self) -> list[Path]:
        """Return the files that `add_text` has saved."""
        files = filter(Path.is_file, self.root.glob("inputs/*/*"))
        return [file for file in files if re.fullmatch(KEY, file.parent.name)]

    def _relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def _drop(self, ref: str) -> None:
        self._unlink(ref, "*done")
        self._remove(ref, ".*.partial")
        self._set_aside(ref)
        self._remove(ref, "*")
        for name in (CHECKED, OUTDATED):
            self._unlink(ref, name)

    def _set_aside(self, ref: str) -> None:
        """Rename any result before it is deleted, since half a result must never keep the name."""
        if self.path(ref).exists():
            self.path(ref).rename(self.root / ref / ".out.deleted.partial")

    def _unlink(self, ref: str, files: str) -> None:
        for file in list((self.root / ref).glob(files)):
            file.unlink(missing_ok=True)

    def _remove(self, ref: str, folders: str) -> None:
        for folder in filter(Path.is_dir, list((self.root / ref).glob(folders))):
            shutil.rmtree(folder)


def _read_note(path: Path) -> Any:
    """Read a JSON note, or return None if it is missing or damaged: any note can be made again."""
    try:
        return read_json(path)
    except (FileNotFoundError, ValueError):
        return None


def _has_recipe(path: Path, text: bytes) -> bool:
    """Whether the file at `path` holds the same recipe as `text`, under any label."""
    try:
        found = path.read_bytes()
    except FileNotFoundError:
        return False
    recipe = text[text.index(b'\n "recipe": ') :]
    return found == text or (found.endswith(recipe) and _read_note(path) is not None)
