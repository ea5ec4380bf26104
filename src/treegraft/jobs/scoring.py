"""An ensemble's scores."""

import shutil
import time
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial

from treegraft.corpus.conllu import MISSING
from treegraft.corpus.files import write_conllu
from treegraft.corpus.glosses import without_glosses
from treegraft.corpus.sentence import Sentence
from treegraft.evaluation.scores import attachment_scores, tag_accuracy
from treegraft.jobs.data import Data, EnsembleSpec
from treegraft.jobs.training import parsing_cost
from treegraft.jobs.translations import WeighProjection
from treegraft.store.recipe import Cost, Recipe, Ref
from treegraft.store.runner import Job
from treegraft.store.store import Store
from treegraft.support.files import read_json, write_json
from treegraft.support.progress import report

SCORES, PARSED, UNTAGGED = "scores.json", "parsed.conllu", "untagged.conllu"


class ScoreSet(Recipe):
    """Scores one ensemble on one data set. It runs as a part of each `ScoreRound` that needs it."""

    rule, activity = "score_set", "Scoring"
    team: EnsembleSpec
    data: Data
    detector: Ref | None = None  # if set, it alone decides each sentence's language
    languages: tuple[Data, ...] = ()  # those that the detector may choose
    unscored_tags: tuple[str, ...] = ()
    untagged: bool = False  # score it from words alone too, if it can tag
    projection: Ref | None = None  # as in `ScoreRound`

    def run(self, job: Job) -> None:
        import numpy as np

        from treegraft.jobs import networks
        from treegraft.jobs.projected import translated_parser
        from treegraft.model.decoding.mst import warm_up

        sets = self.languages or (self.data,)
        team, components = (
            translated_parser(self.projection, job.store) if self.projection else (self.team, [])
        )
        if team not in job.shared:
            job.shared[team] = networks.ensemble_of(team, job.store, job.runner.device, "float32")
        if not (annotator := job.shared.get(self.detector)):
            annotator = networks.annotator_of(job.shared[team], sets, job.store, self.detector)
        if self.detector:
            job.shared[self.detector] = annotator
        gold, features = networks.sentences_with_features(self.data, job.store)
        if self.projection:  # some test sets have a person's glosses, which `world` would read
            gold = list(map(without_glosses, gold))
        annotate = partial(annotator.annotate, stored=features, components=components)
        warm_up(np.array([len(sentence) + 1 for sentence in gold]))  # so that loading is not timed
        start = time.perf_counter()
        parsed = list(annotate(gold))
        found = {"seconds": time.perf_counter() - start}
        write_conllu(job.out / PARSED, parsed)
        scores = attachment_scores(gold, parsed, self.unscored_tags)
        report(f"With gold UPOS: UAS {scores.uas:.2f}, LAS {scores.las:.2f}")
        if vectors := annotator.vectors.get(self.data.language):
            found |= vectors.coverage([form for sentence in gold for form in sentence.forms])
        if self.untagged and annotator.can_tag:
            bare = (sentence.with_tags([MISSING] * len(sentence)) for sentence in gold)
            write_conllu(job.out / UNTAGGED, parsed := list(annotate(bare)))
            found |= self._untagged_scores(gold, parsed)
        write_json(job.out / SCORES, asdict(scores) | found)

    def _untagged_scores(self, gold: list[Sentence], parsed: list[Sentence]) -> dict[str, float]:
        scores = attachment_scores(gold, parsed, self.unscored_tags)
        report(f"Without gold UPOS: UAS {scores.uas:.2f}, LAS {scores.las:.2f}")
        upos = tag_accuracy(gold, parsed)
        return {"untagged_uas": scores.uas, "untagged_las": scores.las, "upos": upos}


class ScoreRound(Recipe):
    """Gathers a round's scores. A set that another experiment has scored is not parsed again."""

    rule, activity = "score_round", "Scoring"
    team: EnsembleSpec
    source_devs: dict[str, Data]  # by language
    tests: dict[str, Data]  # by treebank, or by language for a universal parser
    detector: Ref | None = None
    unscored_tags: tuple[str, ...] = ()  # in the tests
    projection: Ref | None = None  # the `WeighProjection` of `team`, which then only helps `world`

    def _part(self, data: Data, is_test: bool) -> ScoreSet:
        languages = (*self.source_devs.values(), *self.tests.values()) if self.detector else ()
        return ScoreSet(
            team=self.team,
            data=data,
            detector=self.detector,
            languages=tuple({each.language: each for each in reversed(languages)}.values()),
            unscored_tags=self.unscored_tags if is_test else (),
            untagged=is_test,
            projection=self.projection,
        )

    def parts(self) -> Iterator[ScoreSet]:
        yield from (self._part(data, False) for data in self.source_devs.values())
        yield from (self._part(data, True) for data in self.tests.values())

    def run(self, job: Job) -> None:
        for kind, sets in (("source_devs", self.source_devs), ("tests", self.tests)):
            scores = {}
            for name, data in sets.items():
                result = job.part(self._part(data, kind == "tests"), job.store.label(data.corpus))
                scores[name] = read_json(result / SCORES)
                for folder, file in (("tests", PARSED), ("untagged", UNTAGGED)):
                    if kind == "tests" and (result / file).exists():
                        (job.out / folder).mkdir(exist_ok=True)
                        shutil.copyfile(result / file, job.out / folder / f"{name}.conllu")
            write_json(job.out / f"{kind}.json", scores)

    def cost(self, store: Store) -> Cost:
        team = self.team
        if self.projection:  # the model reads the words and then their glosses
            model = store.recipe(self.projection, WeighProjection).model
            team = EnsembleSpec(members=(model, model), weights=(1.0, 1.0))
        return parsing_cost(store, team, *self.source_devs.values(), *self.tests.values())
