"""The thread that trains the parser, and finds the sentences that are most worth checking."""

import gc
import logging
from itertools import islice
from random import Random
from threading import Event, Thread

from treegraft.apps.editor.entries import Entry
from treegraft.apps.editor.learner import Learner
from treegraft.apps.editor.project import Project
from treegraft.apps.suggestion import WORDS, most_useful

CANDIDATES, UPCOMING = 20, 6


class Background:
    """The thread that ranks the new sentences and trains the parser after each change.

    It takes no lock that the page needs, since it reads lists that are only ever replaced.
    """

    def __init__(self, project: Project, learner: Learner, learns: bool) -> None:
        self.project, self.learner, self.learns = project, learner, learns
        self.upcoming: list[Entry] = []
        self.rounds, self.trouble = 0, ""
        self._wanted, self._done, self._stop = 1, 0, False  # `_wanted` counts the project's changes
        self._wake, self._rng = Event(), Random(0)
        self._thread = Thread(target=self._run, name="learner", daemon=True)
        self._thread.start()

    @property
    def busy(self) -> bool:
        return self._done != self._wanted

    def wake(self) -> None:
        self._wanted += 1
        self._wake.set()

    def close(self) -> None:
        self._stop = True
        self._wake.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._stop:
            self._wake.clear()
            wanted = self._wanted
            try:
                if not (self.learns and self.upcoming and self._has_corrections()):
                    self._rank()
                if self.learns and self._learn():
                    self.rounds, self.trouble = self.rounds + 1, ""
                    self._free_the_round()
                    continue
            except Exception as error:  # the annotator can go on without it
                logging.getLogger("treegraft").exception("the parser could not learn")
                self.trouble = f"The parser could not learn: {error}"
            self._done = wanted
            self._wake.wait()

    def _has_corrections(self) -> bool:
        return bool(self.learner.corrections(self.project.entries))

    def _learn(self) -> bool:
        """Run a round. Unless it learns a correction, it is given up as soon as there is one."""
        entries = self.project.entries
        is_urgent = bool(self.learner.corrections(entries))

        def stop() -> bool:
            may_yield = not is_urgent and self.project.entries is not entries
            return self._stop or (may_yield and self._has_corrections())

        return self.learner.learn(entries, stop)

    def _free_the_round(self) -> None:
        """Free a training round's data, whose reference cycle holds a copy of the transformer."""
        gc.collect()
        if self.rounds == 1:
            gc.freeze()  # or the page would wait each time while torch's modules are scanned

    def _rank(self) -> None:
        entries = self.project.entries
        new = [entry for entry in entries if entry.status == "new"]
        if len(set(self.upcoming).intersection(new)) > UPCOMING // 2:
            return
        handy = [entry for entry in new if len(entry.sentence) in WORDS]
        drawn = self._rng.sample(handy, min(len(handy), CANDIDATES))
        parsed = list(self.learner.pipeline.annotate((e.own for e in drawn), confidence=True))
        done = (entry.own for entry in entries if entry.status == "accepted")
        by_tree = dict(zip(map(id, parsed), drawn, strict=True))
        best = islice(most_useful(parsed, done, share=1), UPCOMING)
        self.upcoming = [by_tree[id(tree)] for tree, _ in best]
