"""Where results are kept, each under the hash of its recipe.

<rule>/<key>/recipe.json   what to make; written when the study is planned
<rule>/<key>/out/          the result; it gets this name only when it is whole
<rule>/<key>/done          what Snakemake sees, and may delete without losing the result
<rule>/<key>/log
<rule>/<key>/advice.json   for a download: mirrors and the like, which may change at any time
file/<hash>/path           where a local file with this content was last seen
"""

import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

from treegraft.errors import InputError
from treegraft.files import atomic, read_json, write_json, write_lines
from treegraft.study.recipes import FILE, KEY_LENGTH, RECIPES, Recipe

FORMAT_VERSION = 1
Kind = TypeVar("Kind", bound=Recipe)


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.planned: dict[str, str] = {}  # the refs given to `add`, and their labels
        self._recipes: dict[str, Recipe] = {}

    def add(self, recipe: Recipe, label: str) -> str:
        """Leave a recipe for its job. `label` names it for people, and is no part of its key."""
        ref = recipe.ref()
        if ref not in self.planned:
            self._recipes[ref], self.planned[ref] = recipe, label
            if not (path := self.root / ref / "recipe.json").exists():
                head = {"format_version": FORMAT_VERSION, "label": label, "version": recipe.version}
                write_json(path, head | {"recipe": recipe.model_dump(mode="json")})
        return ref

    def advise(self, ref: str, advice: dict[str, Any]) -> None:
        if not (self.root / ref / "advice.json").exists() or self.advice(ref) != advice:
            write_json(self.root / ref / "advice.json", advice)

    def advice(self, ref: str) -> dict[str, Any]:
        return read_json(self.root / ref / "advice.json")

    def add_file(self, path: Path) -> str:
        ref = f"{FILE}/{self.digest(path)}"
        note = self.root / ref / "path"
        if not note.exists() or note.read_bytes() != os.fsencode(path):
            with atomic(note) as partial:
                partial.write_bytes(os.fsencode(path))
        return ref

    def digest(self, path: Path) -> str:
        """The hash of a file's content, which is read again only once the file is touched."""
        status = path.stat()
        state = f"{path.resolve()} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        note = self.root / "digests" / hashlib.sha256(os.fsencode(state)).hexdigest()[:KEY_LENGTH]
        if not note.exists():
            with path.open("rb") as file:
                write_json(note, hashlib.file_digest(file, "sha256").hexdigest())
        return read_json(note)

    def recipe(self, ref: str, kind: type[Kind]) -> Kind:
        if ref not in self._recipes:
            stored = read_json(self.root / ref / "recipe.json")
            if stored["format_version"] > FORMAT_VERSION:
                raise InputError(f"{self.root / ref}: written by a newer treegraft; upgrade")
            self._recipes[ref] = RECIPES[ref.partition("/")[0]].model_validate(stored["recipe"])
        recipe = self._recipes[ref]
        assert isinstance(recipe, kind)
        return recipe

    def label(self, ref: str) -> str:
        return self.planned.get(ref) or read_json(self.root / ref / "recipe.json")["label"]

    def marker(self, ref: str) -> Path:
        return self.root.joinpath(ref, "done")

    def path(self, ref: str, name: str = "") -> Path:
        """A job's result folder or a file in it; or a local file, if it is still as planned."""
        kind, key, *file = ref.split("/")
        if kind != FILE:
            return self.root.joinpath(kind, key, "out", *file, name)
        path = Path(os.fsdecode((self.root / ref / "path").read_bytes()))
        if self.digest(path) != key:
            raise InputError(f"{path}: changed after the study was planned; run the workflow again")
        return path

    def build(self, ref: str, make: Callable[[Path], None]) -> None:
        """Have `make` fill a new folder unless the result exists, one process at a time."""
        folder, result = self.root / ref, self.path(ref)
        with FileLock(folder / "lock"):
            if not result.exists():
                for left_by_a_kill in folder.glob(".out.*.partial"):
                    shutil.rmtree(left_by_a_kill)
                with atomic(result) as partial:
                    partial.mkdir()
                    make(partial)
            write_lines(self.marker(ref), [ref])
