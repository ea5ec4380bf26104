"""The editor's parser, which is fine-tuned on the user's trees in rounds of a few seconds.

In the code, `annotator` is the part of a pipeline that tags and parses, and not the person.
"""

import shutil
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from treegraft.apps.editor.entries import Entry
from treegraft.corpus.guesses import checked_only
from treegraft.corpus.judgements import is_starred
from treegraft.corpus.sentence import Sentence
from treegraft.model.annotator import prepared
from treegraft.model.card import Card
from treegraft.model.components.base import Component
from treegraft.model.components.projected_parser import ProjectedParser
from treegraft.model.components.registry import learn_components
from treegraft.model.folder import export_pipeline, load_pipeline, read_member
from treegraft.model.manifest import seal_model
from treegraft.model.nn.corpus import Corpus
from treegraft.model.nn.ensemble import Ensemble
from treegraft.model.nn.transformer.pretrained import reusing
from treegraft.model.pipeline import Pipeline
from treegraft.support.errors import InputError, Stopped
from treegraft.support.files import atomic, read_json, write_json
from treegraft.support.progress import reporting_to
from treegraft.training import fine_tuning
from treegraft.training.parsing import train_member
from treegraft.training.starting import Start

ROUND_WORDS = 900  # about the most that a round trains on
PASSES, PASSES_A_ROUND = 9, 3  # how often an accepted tree is trained on: in all, and in one round
RECENT_TREES = 1000  # how many trees the pipeline's other components are learnt from
CARD = Card(
    title="A Universal Dependencies parser from `treegraft annotate`",
    data=(
        "The trees of its project, under their owner's terms",
        "Any other README in this folder names the licence of the model that it started from",
    ),
)


class Learner:
    """A project's model, with its folder and a count of the passes over each tree."""

    def __init__(self, folder: Path, start: Path, device: str) -> None:
        """Load the model in `folder` if there is one, or else copy the model `start` there."""
        self.folder, self._old = folder, folder.with_name(f".{folder.name}.old")
        if self._old.exists() and not folder.exists():  # `_save` was killed while swapping folders
            self._old.rename(folder)
        source = folder if folder.exists() else start
        self._pretrained: dict[Any, Any] = {}  # loaded transformers, which every round reuses
        try:
            with reusing(self._pretrained):
                self.pipeline = load_pipeline(source, device)
        except InputError as error:
            anew = f". Or move {folder} away, and the parser learns your trees anew"
            raise InputError(f"{error}{anew if source == folder else ''}") from None
        annotator = self.pipeline.annotator
        if annotator.detector or not (annotator.can_tag and self.pipeline.has_confidences):
            raise InputError(
                f"{start}: the editor needs a model such as `world`, or one from `transfer`"
            )
        about = read_json(source / "parser.json")["about"] if source == folder else {}
        self._passes = Counter[str](about.get("passes", {}))
        if source != folder:
            with atomic(folder) as partial:
                shutil.copytree(
                    start, partial, ignore=shutil.ignore_patterns("pretrained", "README*")
                )
                for number, member in enumerate(annotator.ensemble.members, 1):
                    # The loaded blueprint says where a bundled transformer is.
                    write_json(partial / f"member-{number}.json", member.blueprint.model_dump())
                CARD.model_copy(update={"parent": (start, "start")}).save(partial, ())
                seal_model(partial)
        # Each round goes on from the previous round's weights and Adam's moment estimates.
        self._start, self._moments = Start(*read_member(folder)), dict[str, Any]()

    @property
    def has_learnt(self) -> bool:
        return bool(self._passes)

    def lend(self, glosses: Mapping[str, str]) -> None:
        """Let the parser read unglossed words with these glosses."""
        self.pipeline = self.pipeline.with_glosses(glosses)

    def passes(self, entry: Entry) -> int:
        """Return how many times the parser has been trained on this version of a tree."""
        return self._passes[entry.digest]

    def corrections(self, entries: Sequence[Entry]) -> list[Entry]:
        """Return the trees accepted in the editor that the parser has yet to be trained on."""
        accepted = (entry for entry in entries if entry.score and entry.status == "accepted")
        return [e for e in accepted if not self.passes(e) and not is_starred(e.sentence)]

    def learn(self, entries: Sequence[Entry], stop: Callable[[], bool]) -> bool:
        """Train for one round and save. Return False if nothing is left to learn, or on `stop`."""
        trees = [entry for entry in entries if entry.status == "accepted"]
        trees += [
            e for e in entries if e.status in ("started", "skipped") and e.has_arcs and e.is_sound
        ]
        trees = [entry for entry in trees if not is_starred(entry.sentence)]
        rng = Random(self._passes.total())
        chosen = self._choose(trees, rng)
        if not chosen:
            return False
        pipeline, annotator = self.pipeline, self.pipeline.annotator
        sentences = [
            prepared(checked_only(entry.sentence), pipeline.components) for entry in chosen
        ]
        model = dict(self._start.blueprint.settings)
        settings = fine_tuning.correction_settings(model, sentences, rng.getrandbits(32))
        try:
            with reusing(self._pretrained), reporting_to(lambda message: None):
                network, _ = train_member(
                    [annotator.corpus_of(sentences)],
                    [],
                    settings,
                    annotator.ensemble.device,
                    start=self._start,
                    stop=stop,
                    moments=self._moments,
                )
                components = [_taught(c, sentences, settings.seed) for c in pipeline.components]
        except Stopped:
            return False
        self._start = Start(network.blueprint, network.learnt_weights())
        passes = Counter({entry.digest: self.passes(entry) for entry in trees})
        passes.update(entry.digest for entry in chosen)
        recent = [checked_only(entry.sentence) for entry in trees[-RECENT_TREES:]]
        learnt = replace(
            pipeline,
            annotator=annotator.with_ensemble(Ensemble([network])),
            components=learn_components(
                recent, pipeline.spelling, components, few_trees=True, quickly=True
            ),
            temperature=max(fine_tuning.TEMPERATURE, pipeline.temperature),
            pool=None,
        )
        self._save(learnt, passes)
        network.prepare_to_parse("float32")
        self.pipeline, self._passes = learnt, passes
        return True

    def _choose(self, trees: Sequence[Entry], rng: Random) -> list[Entry]:
        """Choose the trees for one round: corrections, or else the least trained, several times.

        A sample of other trees, with about half as many words, is added so that the parser does not
        forget them. An unfinished tree gets one round's passes only, since it is about to change.
        """

        def wanted(entry: Entry) -> int:
            return PASSES if entry.status == "accepted" else PASSES_A_ROUND

        due = self.corrections(trees) or [e for e in trees if self.passes(e) < wanted(e)]
        # Among equally trained trees, those accepted in the editor, which have a score, come before
        # those that the project began with.
        due.sort(key=lambda entry: (self.passes(entry), entry.score is None))
        fresh = _take_words(ROUND_WORDS * 2 // 3 // PASSES_A_ROUND, due) * PASSES_A_ROUND
        others = [entry for entry in trees if entry not in fresh]
        words = sum(len(entry.sentence) for entry in fresh) // 2
        return fresh + _take_words(words, rng.sample(others, min(len(others), words)))

    def _save(self, pipeline: Pipeline, passes: Counter[str]) -> None:
        """Replace the model in the folder, keeping the old one until the new one is in place."""
        shutil.rmtree(self._old, ignore_errors=True)
        with atomic(self.folder) as partial:
            export_pipeline(pipeline, partial, {"passes": passes}, CARD)
            for card in self.folder.glob("README-*"):
                shutil.copyfile(card, partial / card.name)
            self.folder.rename(self._old)
        shutil.rmtree(self._old)


def _taught(component: Component, trees: Sequence[Sentence], seed: int) -> Component:
    """Return a small parser from translations after a pass over the trees, and any other as is."""
    if not isinstance(component, ProjectedParser):
        return component
    small, corpus = component.network, Corpus.of(list(map(component.lexicon.as_spelt, trees)))
    changes = {"epochs": 1, "one_cycle": False, "seed": seed}
    settings = fine_tuning.small_parser_settings(dict(small.settings), **changes)
    start = Start(small.blueprint, small.learnt_weights())
    network, _ = train_member([corpus], [], settings, small.device, start=start)
    return replace(component, network=network)


def _take_words(words: int, entries: Sequence[Entry]) -> list[Entry]:
    """Return the first entries, as many as it takes to reach this number of words."""
    taken = []
    for entry in entries:
        if words > 0:
            taken.append(entry)
        words -= len(entry.sentence)
    return taken
