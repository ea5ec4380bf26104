"""How much memory and time to ask a cluster for. These are generous guesses, not measurements."""

from dataclasses import dataclass

from treegraft.study import recipes
from treegraft.study.store import Store

BYTES_PER_WORD = 35  # of CoNLL-U with few columns filled, so that richer files err on the high side
FLOPS = {True: 1e12, False: 2e10}  # sustained, with and without a GPU
BERT_LAYER = 14e6  # multiply-adds for one word
MAX_MINUTES = 24 * 60  # longer members resume where they stopped


@dataclass(frozen=True)
class Needs:
    mem_mb: int = 2000
    minutes: int = 30


FIXED = {
    "extract_wikipedia": Needs(minutes=120),
    "train_tagger": Needs(4000, 480),
    "tag_text": Needs(minutes=120),
    "tokenise_parallel": Needs(minutes=120),
    "align_words": Needs(8000, 720),
    "read_vectors": Needs(4000),
    "train_vectors": Needs(4000, 240),
    "project_vectors": Needs(4000, 60),
    "map_vectors": Needs(4000, 60),
    "train_detector": Needs(4000, 240),
}


def needs(store: Store, ref: str, gpu: bool) -> Needs:
    """For jobs that run a network, from its size and that of the corpora, once these exist."""

    def words(*corpora: str) -> float:
        paths = (store.path(corpus, recipes.CORPUS) for corpus in corpora)
        return sum(path.stat().st_size for path in paths if path.exists()) / BYTES_PER_WORD

    recipe = store.recipe(ref, recipes.Recipe)
    if isinstance(recipe, recipes.Training):
        settings, count = recipe.settings, words(*(data.corpus for data in recipe.train))
        passes = 1 + bool(settings.masked_lm_weight) + bool(settings.word_order_weight)
        weights = 24 * settings.lstm_layers * settings.lstm_size**2
        if settings.has_attention:
            weights = 8 * (settings.attention_layers + 1) * settings.attention_size**2
        weights += settings.fine_tune * max(settings.transformer_layers) * int(BERT_LAYER)
        work = 6 * passes * weights * count * settings.epochs
        mem_mb = 2000 + 1500 * gpu + (100 * weights + 500 * count) / 1e6
    elif isinstance(recipe, recipes.EmbedCorpus):
        count = words(recipe.corpus)
        work, mem_mb = 2 * max(recipe.source.layers) * BERT_LAYER * count, 4000 + count / 1e4
    elif isinstance(recipe, recipes.LabelText | recipes.ScoreRound):
        data = (
            [recipe.data]
            if isinstance(recipe, recipes.LabelText)
            else [*recipe.source_devs.values(), *recipe.tests.values()]
        )
        members = len(recipe.team.members)
        work = 5e7 * members * words(*(part.corpus for part in data))
        mem_mb = 2500 + 1500 * gpu + 200 * members
    else:
        return FIXED.get(recipe.rule, Needs())
    return Needs(round(mem_mb), min(MAX_MINUTES, 15 + round(work / FLOPS[gpu] / 60)))
