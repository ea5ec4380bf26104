"""Sharing a process or a submission among small jobs, whose start-up outlasts their work."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cache
from time import monotonic
from typing import Any

from treegraft.jobs.features import EmbedCorpus
from treegraft.store.recipe import Recipe, parents
from treegraft.store.runner import Runner
from treegraft.store.store import Store
from treegraft.support.locks import is_held
from treegraft.support.progress import report

WANTED = "wanted_features"
SECONDS_FOR_OTHERS = 300  # well within the time that a job asks for beside its own work
BEFOREHAND = "download_", "prepare_treebank/"  # these are done where the study is launched


def note_wanted(store: Store, refs: Iterable[str]) -> None:
    """Record which `EmbedCorpus` jobs a launch is to run, by encoder, for `embed_others`."""
    wanted = defaultdict(list)
    for ref in sorted(ref for ref in refs if ref.startswith(EmbedCorpus.rule)):
        wanted[store.recipe(ref, EmbedCorpus).encoder].append(ref)
    store.update_note(WANTED, lambda _: wanted)


def embed_others(runner: Runner, done: EmbedCorpus, loaded: dict[Any, Any], gpu: bool) -> None:
    """Embed the other corpora that are ready, while the encoder of `done` is still loaded.

    Their own jobs then find the results finished.
    """
    store, end = runner.store, monotonic() + SECONDS_FOR_OTHERS
    for ref in (store.note(WANTED) or {}).get(done.encoder, ()):
        if store.has(ref) or is_held(store.root / ref / "lock"):
            continue
        try:
            recipe = store.recipe(ref, EmbedCorpus)
            if all(map(store.has, parents(recipe))):
                cost = recipe.cost(store)
                if monotonic() + 60 * (cost.runtime(gpu) - cost.minutes) < end:
                    runner.build(ref, "While the encoder is loaded", loaded)
        except Exception as error:  # it is that job's to fail, not this one's
            report(
                f"{ref} could not be computed along with this job, and will run on its own: {error}"
            )


class Submissions:
    """Groups small jobs into cluster submissions whose jobs all await the same unfinished work.

    So a group never waits for itself, and none of its jobs starts later, or is held up by another
    language's failure, for being in it. `kind_of` returns None for a job that is to stay alone, and
    equal values for jobs that may run side by side.
    """

    def __init__(self, store: Store, kind_of: Callable[[str], Hashable]) -> None:
        self.store, self.kind_of = store, kind_of
        self._numbers: dict[Hashable, int] = {}
        self._finished, self._awaited = cache(store.has), cache(self._find_awaited)
        self.shared_by = cache(self._shared_by)

    def _shared_by(self, ref: str) -> int | None:
        """Return the number of a job's group, or None if the job is submitted alone.

        A job that has failed before stays alone, or it would stop the rest.
        """
        log = self.store.latest_log(ref)
        kind = None if self._finished(ref) else self.kind_of(ref)
        if kind is None or (log.exists() and log.stat().st_size):
            return None
        return self._number((kind, self._awaited(ref)))

    def _number(self, name: Hashable) -> int:
        return self._numbers.setdefault(name, len(self._numbers) + 1)

    def _find_awaited(self, ref: str) -> int:
        """Return a bit mask of the unfinished groups and lone jobs that this job depends on."""
        awaited = 0
        for parent in parents(self.store.recipe(ref, Recipe)):
            awaited |= self._awaited(parent)
            if not (self._finished(parent) or parent.startswith(BEFOREHAND)):
                awaited |= 1 << (self.shared_by(parent) or self._number(parent))
        return awaited
