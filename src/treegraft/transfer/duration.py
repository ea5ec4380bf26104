"""Roughly how long the jobs of a transfer will take on this machine's cores."""

import os
from collections.abc import Iterable
from functools import cache

from treegraft.corpus.conllu import read_conllu
from treegraft.study import recipes
from treegraft.study.store import Store

# Words a second on one Zen 3 core, which has no bfloat16.
TUNING, ENCODING, TRAINING, PARSING = 140, 350, 3500, 5000
START_SECONDS = 8
EWT = 12_543, 204_585  # sentences and words of the one treebank that may not be here yet
USED_CORES = 4  # there are seldom more jobs at once


def minutes_for(store: Store, refs: Iterable[str]) -> int:
    @cache
    def size(ref: str) -> tuple[float, float]:
        if ref.startswith(f"{recipes.FILE}/"):
            lengths = list(map(len, read_conllu(store.path(ref))))
            return len(lengths), sum(lengths)
        if ref.startswith(recipes.DownloadTreebank.rule):
            return EWT
        recipe = store.recipe(ref, recipes.Recipe)
        if isinstance(recipe, recipes.LabelText):
            return size(recipe.data.corpus)
        assert isinstance(recipe, recipes.PrepareTreebank)
        sentences, words = map(sum, zip(*map(size, recipe.files), strict=True))
        taken = min(recipe.sentences or sentences, sentences)
        return taken, words * taken / sentences

    def seconds(recipe: recipes.Recipe) -> float:
        if isinstance(recipe, recipes.Training):
            words = recipe.settings.epochs * sum(size(data.corpus)[1] for data in recipe.train)
            return words / (TUNING if recipe.settings.fine_tune else TRAINING)
        if isinstance(recipe, recipes.EmbedCorpus):
            return size(recipe.corpus)[1] / ENCODING
        if isinstance(recipe, recipes.LabelText):
            return len(recipe.team.members) * size(recipe.data.corpus)[1] / PARSING
        return 0

    total = sum(START_SECONDS + seconds(store.recipe(ref, recipes.Recipe)) for ref in refs)
    return max(1, round(total / 60 / min(USED_CORES, os.cpu_count() or 1)))
