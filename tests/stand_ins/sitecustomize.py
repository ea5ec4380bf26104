"""On PYTHONPATH, this replaces every costly job with one that only leaves plausible files."""

import json
import sys
from types import ModuleType


def stand_in(recipe, store, out):
    (out / "corpus.conllu").touch()
    if recipe.rule == "score_round":
        las = int(recipe.ref()[-4:], 16) % 9000 / 100
        scores = {"uas": las + 1, "las": las, "words": 10, "sentences": 1}
        for kind in ("source_devs", "tests"):
            by_set = dict.fromkeys(getattr(recipe, kind), scores)
            (out / f"{kind}.json").write_text(json.dumps(by_set))


class Stage(ModuleType):
    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return stand_in


for stage in ("download", "text", "vectors", "train"):
    sys.modules[f"treegraft.jobs.{stage}"] = Stage(stage)
