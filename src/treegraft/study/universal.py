"""Guo and Fan's experiments: what a study's `universal` section asks for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from typing import get_args

from treegraft.settings import Decoder
from treegraft.study import recipes
from treegraft.study.config import Sweep, UniversalOptions
from treegraft.study.data import DataPlanner
from treegraft.study.differences import detector_differences
from treegraft.study.experiments import Experiment, ExperimentPlanner
from treegraft.study.results import Entry


class UniversalPlan:
    """`entries` has the jobs behind each table. `run` plans an experiment and gives its entry."""

    def __init__(
        self, options: UniversalOptions, data: DataPlanner, run: Callable[[Experiment], Entry]
    ) -> None:
        self.options, self.data, self.study = options, data, data.study

        def repeats(system: str, codes: Sequence[str], swept: Sweep = ()) -> list[Entry]:
            numbers = range(1, self.study.repeats + 1)
            return [run(Experiment(system, tuple(codes), None, n, swept)) for n in numbers]

        main, codes = options.main_system, options.languages
        variants = [e for system in dict.fromkeys(options.systems) for e in repeats(system, codes)]
        baselines = [entry for code in codes for entry in repeats(main, [code])]
        self.entries = {
            "universal": variants + baselines,
            "universal_epochs": variants,
            "universal_dropout": [
                entry
                for rate in dict.fromkeys(options.dropouts)
                for entry in repeats(main, codes, (("dropout", rate),))
            ],
            "transition_systems": [
                entry
                for decoder in get_args(Decoder)
                for entry in repeats(main, [options.decoders_on], (("decoder", decoder),))
            ],
            "language_detection": self._detectors(Experiment(main, codes, None, 1)),
            "universal_data": [self._data_of(code) for code in codes],
        }

    def _detectors(self, main: Experiment) -> list[Entry]:
        corpora, entries = self.data.corpora, {}
        used = ExperimentPlanner(main, self.data).detector()
        differences = detector_differences(self.study, main.sources)
        for rate, size in product(
            self.options.detector_learning_rates, self.options.detector_sizes
        ):
            swept = replace(main, swept=(("detector_learning_rate", rate), ("detector_size", size)))
            recipe = recipes.ScoreDetector(
                detector=ExperimentPlanner(swept, self.data).detector(),
                dev={code: corpora.dev(code) for code in main.sources},
                tests={code: corpora.treebank(code, "test") for code in main.sources},
            )
            ref = self.data.store.add(recipe, swept.label)
            in_parser = recipe.detector == used
            conditions = {
                "learning_rate": f"{rate:g}",
                "hidden_units": size,
                "in_parser": in_parser,
            }
            entries[ref] = Entry(ref=ref, conditions=conditions, differences=differences)
        return list(entries.values())

    def _data_of(self, code: str) -> Entry:
        language, alignments = self.study.languages[code], None
        if self.study.system(self.options.main_system, code, 1).word_vectors:
            vectors = self.data.store.recipe(self.data.vectors(code), recipes.Recipe)
            alignments = getattr(vectors, "alignments", None)
        conditions = {
            "language": code,
            "treebank": language.name,
            "trained_on": language.trained_on,
            "parallel_corpus": "+".join(language.parallel or ()) if alignments else None,
        }
        return Entry(ref=self.data.corpora.train(code), also=alignments, conditions=conditions)
