"""Opening a store, and giving the results of format 1 the keys that they have in format 2.

In format 1 a key also held idle settings, the order of a shared student's languages, and every
byte of the dev and test files that text was kept clear of. It lacked the `revision` of all but
members. Each such result gets hard links under its new key, and keeps its old one.

Text from a treebank's own words was cut anew in format 1. That, and all made from it, is left.
"""

import os
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from treegraft.errors import InputError
from treegraft.files import atomic, read_json, write_lines
from treegraft.jobs.features import EmbedCorpus
from treegraft.jobs.rounds import DecideRound, FinishExperiment
from treegraft.jobs.scoring import ScoreRound
from treegraft.jobs.text import SelectText, TagText, TokeniseText, fingerprint_list
from treegraft.jobs.training import LabelText, TrainMember, TuneTransformer
from treegraft.jobs.treebanks import PrepareTreebank, sentences_of
from treegraft.store.recipe import Recipe, parents, with_parents
from treegraft.store.store import FORMAT_VERSION, RESUME, Store


def open_store(root: Path) -> Store:
    """To plan in."""

    def migrate(format_version: int | None) -> int:
        if format_version:
            return format_version
        migration = _Migration(store := Store(root))
        for ref in store.refs():
            if _is_old(root / ref) and (store.has(ref) or (root / ref / RESUME).is_dir()):
                with suppress(_Wrong, InputError):  # what is damaged is made again
                    migration.new_ref(ref, migration.first_revision(ref))
        return FORMAT_VERSION

    store = Store(root)
    found = root.is_dir() and (store.note("format") or store.update_note("format", migrate))
    if found > FORMAT_VERSION:
        raise InputError(f"{root}: written by a newer treegraft; upgrade")
    return store


def _is_old(job: Path) -> bool:
    try:
        return read_json(job / "recipe.json")["format_version"] == 1
    except (ValueError, KeyError, TypeError, FileNotFoundError):  # planning writes it again
        return False


class _Wrong(Exception):
    """A result that format 2 would not give."""


class _Migration:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.new_ref, self.first_revision = cache(self._new_ref), cache(self._find_first_revision)

    def _find_first_revision(self, ref: str) -> int:
        """That of round 1 of the experiment that a job belongs to."""
        recipe = self.store.recipe(ref, Recipe)
        kinds = (TrainMember.rule, LabelText.rule, ScoreRound.rule)
        if earlier := [parent for parent in parents(recipe) if parent.startswith(kinds)]:
            return self.first_revision(earlier[0])
        return recipe.revision if isinstance(recipe, TrainMember) else 1

    def _new_ref(self, ref: str, revision: int) -> str:
        """`revision` is that of round 1, or for a teacher that of its students."""
        old = self.store.recipe(ref, Recipe)
        if isinstance(old, SelectText) and old.treebanks:
            raise _Wrong
        inherited = revision if isinstance(old, EmbedCorpus | TagText | TokeniseText) else 1
        if isinstance(old, TrainMember | LabelText | ScoreRound | DecideRound | FinishExperiment):
            inherited = self.first_revision(ref)

        def new_parent(parent: str) -> str:
            if not parent.startswith(LabelText.rule):
                return self.new_ref(parent, inherited)
            return self.new_ref(parent, old.revision if isinstance(old, TrainMember) else inherited)

        new, changes = with_parents(old, new_parent), dict[str, Any]()
        if isinstance(old, SelectText | TuneTransformer | EmbedCorpus | LabelText):
            changes["revision"] = revision
        if isinstance(old, SelectText):
            changes["exclude"] = sorted(set(map(self._exclusion, old.exclude)))
        if isinstance(new, TrainMember):
            taught = [data for data in new.train if data.corpus.startswith(LabelText.rule)]
            gold = new.train[: len(new.train) - len(taught)]
            changes["train"] = (*gold, *sorted(taught, key=lambda data: (data.corpus, data.weight)))
        new = type(old).model_validate(dict(new) | changes)
        if new.ref() != ref:
            self._link(ref, self.store.add(new, self.store.label(ref)))
        return new.ref()

    def _exclusion(self, ref: str) -> str:
        if parents(self.store.recipe(ref, PrepareTreebank)) or not self.store.has(ref):
            return ref
        return self.store.add_text(
            fingerprint_list(sentences_of(self.store, ref)), "fingerprints.txt"
        )

    def _link(self, old: str, new: str) -> None:
        store = self.store
        for name in ("out", RESUME):
            source, target = store.root / old / name, store.root / new / name
            if source.is_dir() and not target.exists() and not store.has(new):
                with atomic(target) as partial:
                    shutil.copytree(source, partial, copy_function=_link_or_copy)
        if store.has(new):
            write_lines(store.marker(new), [new])


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # a file system without links
        shutil.copy2(source, target)
