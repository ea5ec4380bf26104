"""Reading what earlier releases stored: models, training states and stores.

**Models.** Format 1 had other names for some weights. Formats 1 and 2 lack `legacy_transformer`,
whose default gives them the features that they were trained on.

**Stores.** Each result that today's code would give too gets hard links under its new key, and
keeps its old one. The others, and all that was made from them, stay under their old keys alone.

In format 1 a key also held idle settings, the order of a shared student's languages, and every
byte of the dev and test files that text was kept clear of. It lacked the `revision` of all but
members. Text from a treebank's own words was cut anew, and so is not carried over.

In formats 1 and 2, sentences that differed only in combining marks counted as one, and a
transformer other than BERT or XLM-R could be misread. Samples of text that this changed, and the
features of those transformers, are not carried over. Nor are Wikipedia's sentences, or texts whose
words differ today, both of which had simpler rules of their own.
"""

import os
import re
import shutil
from contextlib import suppress
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from treegraft.catalogue.hub import cached_folder
from treegraft.corpus.files import read_conllu
from treegraft.corpus.sampling import fingerprint_list
from treegraft.store.recipe import Recipe, parents, with_parents
from treegraft.store.store import FORMAT_VERSION, LOG, RESUME, Store
from treegraft.support.errors import InputError
from treegraft.support.files import atomic, read_json, read_lines
from treegraft.systems import MBERT, XLMR

if TYPE_CHECKING:
    from torch import Tensor

    from treegraft.training.optimiser import Optimiser

# The jobs are above this module, so it knows them by the names of their rules.
TRAIN, LABEL, SELECT, EMBED = "train_member", "label_text", "select_text", "embed_corpus"
TUNE, SCORE, TOKENISE = "tune_transformer", "score_round", "tokenise_text"
CORPUS = "corpus.conllu"
UNJUDGED = "unjudged_transformers"  # a note of those that were out of reach in an upgrade


# The weights that format 1 of models and of training states had under other names.
RENAMED = {
    r"(arcs|labels)\.": r"heads.relations.\2.",
    r"transitions\.": "heads.relations.scorer.",
    r"tagger\.": "heads.tags.",
    r"transformer\.": "features.transformer.",
    r"inputs\.(words|tags|languages)\.(?=weight)": r"inputs.\2.embedding.",
}


def current_names(weights: dict[str, "Tensor"]) -> dict[str, "Tensor"]:
    """Rename weights that were saved in format 1 to their current names."""
    for old, new in RENAMED.items():
        pattern = re.compile(rf"^(network\.|){old}")
        weights = {pattern.sub(rf"\g<1>{new}", name): weight for name, weight in weights.items()}
    return weights


def bundled_name(name: str) -> str:
    """Return the usual name of a weight that `bundle` may have saved under BERT's name for it."""
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")


def training_state_from_format_1(state: dict[str, Any], optimiser: "Optimiser") -> dict[str, Any]:
    """Convert a training state from format 1 to the current format.

    Format 1 had Adam's moments in a list, ordered by learning rate, and one factor for both decay
    and annealing.
    """
    weights, old = current_names(state["weights"]), state["optimiser"]
    rates = list(dict.fromkeys(map(optimiser.rate_of, weights)))
    names = sorted(weights, key=lambda name: rates.index(optimiser.rate_of(name)))
    moments = dict(zip(names, old["moments"], strict=True))
    steps = int(max(step for *_, step in moments.values()))
    adam = optimiser.adam.state_dict()
    for group in adam["param_groups"]:
        rate = optimiser.rate_of(group["param_names"][0])
        group["lr"] = rate * old["factor"] * optimiser.cycle(steps)
        for index, name in zip(group["params"], group["param_names"], strict=True):
            adam["state"][index] = dict(
                zip(("exp_avg", "exp_avg_sq", "step"), moments[name], strict=True)
            )
    return state | {
        "weights": weights,
        "best_weights": current_names(state["best_weights"]),
        "optimiser": {"adam": adam, "steps": steps, "epochs": len(state["history"])},
    }


def open_store(root: Path, private: bool = True) -> Store:
    """Open the store, and upgrade an older format.

    Only its owner can enter a `private` store, since a cache holds copies of the user's sentences.

    Features of a transformer that is out of reach cannot be judged, so the upgrade runs again when
    the transformer is back. The caller must have imported `treegraft.jobs`.
    """
    store = Store(root)
    if private:
        root.mkdir(parents=True, exist_ok=True)
        with suppress(PermissionError):  # its owner has chosen to share it
            root.chmod(0o700)

    def is_due(noted: int | None) -> bool:
        is_back = any(map(_model_type, store.note(UNJUDGED) or ()))
        return (noted or 1) < FORMAT_VERSION or is_back  # format 1 had no note

    def upgrade(noted: int | None) -> int | None:
        if not is_due(noted):  # another process has done it meanwhile
            return noted
        migration = _Migration(Store(root))
        migration.run()
        if migration.unjudged or store.note(UNJUDGED):
            store.update_note(UNJUDGED, lambda _: sorted(migration.unjudged))
        return FORMAT_VERSION

    if (store.note("format") or 1) > FORMAT_VERSION:
        raise InputError(f"{root}: written by a newer treegraft; upgrade treegraft")
    if root.is_dir() and is_due(store.note("format")):
        store.update_note("format", upgrade)
    return store


def _format_of(job: Path) -> int | None:
    try:
        return read_json(job / "recipe.json")["format_version"]
    except (ValueError, KeyError, TypeError, FileNotFoundError):  # planning writes it again
        return None


def _model_type(transformer: str) -> str | None:
    """Return the architecture that a transformer's config names, or None if it is out of reach."""
    if transformer in (MBERT, XLMR):
        return "bert" if transformer == MBERT else "xlm-roberta"
    if folder := cached_folder(transformer):
        with suppress(OSError, ValueError):
            return read_json(folder / "config.json").get("model_type")
    return None


class _Wrong(Exception):
    """Raised for a result that today's code would not give, and which is not carried over."""


class _Migration:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.unjudged: set[str] = set()
        self.from_format_1 = cache(self._from_format_1)
        self.from_format_2 = cache(self._from_format_2)
        self.first_revision = cache(self._find_first_revision)
        self._selects_the_same = cache(self._compare_selection)

    def run(self) -> None:
        """Carry over every result and unfinished training of the earlier formats."""
        store = self.store
        for ref in store.refs():
            if store.has(ref) or (store.root / ref / RESUME).is_dir():
                format_ = _format_of(store.root / ref)
                with suppress(_Wrong, InputError):  # what is damaged is made again
                    if format_ == 1:
                        self.from_format_1(ref, self.first_revision(ref))
                    elif format_ == 2:
                        self.from_format_2(ref)

    def _require_rightly_read(self, transformer: str) -> None:
        """Raise `_Wrong` unless formats 1 and 2 got today's features from this transformer."""
        model_type = _model_type(transformer)
        if model_type is None:
            self.unjudged.add(transformer)
        if model_type not in ("bert", "xlm-roberta"):
            raise _Wrong

    def _from_format_2(self, ref: str) -> str:
        """Carry a result over, and return its new ref."""
        old: Any = self.store.recipe(ref, Recipe)
        return self._carry_over(ref, with_parents(old, self.from_format_2), {})

    def _find_first_revision(self, ref: str) -> int:
        """Return the `revision` of round 1 of the experiment that a job belongs to."""
        recipe: Any = self.store.recipe(ref, Recipe)
        kinds = (TRAIN, LABEL, SCORE)
        if earlier := [parent for parent in parents(recipe) if parent.startswith(kinds)]:
            return self.first_revision(earlier[0])
        return recipe.revision if recipe.rule == TRAIN else 1

    def _from_format_1(self, ref: str, revision: int) -> str:
        """Carry a result of format 1 over, and return its new ref.

        `revision` is that of round 1, or for a teacher's job that of its students.
        """
        old: Any = self.store.recipe(ref, Recipe)
        if old.rule == SELECT and old.treebanks:
            raise _Wrong
        inherited = revision if old.rule in (EMBED, "tag_text", TOKENISE) else 1
        if old.rule in (TRAIN, LABEL, SCORE, "decide_round", "finish_experiment"):
            inherited = self.first_revision(ref)

        def new_parent(parent: str) -> str:
            if not parent.startswith(LABEL):
                return self.from_format_1(parent, inherited)
            of_students = old.revision if old.rule == TRAIN else inherited
            return self.from_format_1(parent, of_students)

        new, changes = with_parents(old, new_parent), dict[str, Any]()
        if old.rule in (SELECT, TUNE, EMBED, LABEL):
            changes["revision"] = revision
        if old.rule == SELECT:
            changes["exclude"] = sorted(set(map(self._exclusion, old.exclude)))
        return self._carry_over(ref, new, changes)

    def _carry_over(self, ref: str, new: Any, changes: dict[str, Any]) -> str:
        """Link the result of `ref` under the key of `new` with `changes`; return the new ref."""
        if new.rule == TRAIN:  # the planner orders a teacher's trees by their keys
            for name, sets in (("train", new.train), ("dev", new.dev)):
                taught = [data for data in sets if data.corpus.startswith(LABEL)]
                gold = sets[: len(sets) - len(taught)]
                changes[name] = (*gold, *sorted(taught, key=lambda d: (d.corpus, d.weight)))
        new = type(new).model_validate(dict(new) | changes)
        if new.rule == SELECT and not self._selects_the_same(ref, new):
            raise _Wrong
        if new.rule == "extract_wikipedia" or (
            new.rule == TOKENISE and not self._same_words(ref, new)
        ):
            raise _Wrong
        if new.rule == EMBED:
            self._require_rightly_read(new.source.transformer)
        if new.rule == TUNE:
            self._require_rightly_read(str(new.settings.transformer))
        if new.ref() != ref:
            self._link(ref, self.store.add(new, self.store.label(ref)))
        return new.ref()

    def _compare_selection(self, ref: str, new: Any) -> bool:
        """Whether today's code selects the same sentences as the stored result has.

        Where the text has moved or is gone, the sample is kept: it is at worst a smaller one.
        """
        with suppress(OSError, InputError):
            return new.select(self.store)[0] == list(read_lines(self.store.path(ref, "text.txt")))
        return True

    def _same_words(self, ref: str, new: Any) -> bool:
        """Whether today's rules split a text into the words that the stored result has."""
        stored = read_conllu(self.store.path(ref, CORPUS))
        pairs = zip_longest(new.tokenised(self.store), stored)
        return all(ours and theirs and ours.forms == theirs.forms for ours, theirs in pairs)

    def _exclusion(self, ref: str) -> str:
        if parents(self.store.recipe(ref, Recipe)) or not self.store.has(ref):
            return ref
        return self.store.add_text(
            fingerprint_list(read_conllu(self.store.path(ref, CORPUS))), "fingerprints.txt"
        )

    def _link(self, old: str, new: str) -> None:
        store = self.store
        for name in ("out", RESUME):
            source, target = store.root / old / name, store.root / new / name
            if source.is_dir() and not target.exists() and not store.has(new):
                with atomic(target) as partial:
                    shutil.copytree(source, partial, copy_function=_link_or_copy)
        if (log := store.root / old / LOG).exists():
            shutil.copyfile(log, store.root / new / LOG)


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # a file system without links
        shutil.copy2(source, target)
