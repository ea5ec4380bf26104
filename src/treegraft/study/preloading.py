"""What a study's fork server imports, so that its jobs need not."""

from collections.abc import Iterable

from treegraft.jobs.features import EmbedCorpus
from treegraft.store.recipe import Recipe
from treegraft.store.store import Store

PARSING = "treegraft.jobs.loading", "treegraft.training.parsing"
EXPORTING = (*PARSING, "treegraft.study.reports.requests")
BY_RULE = {
    "embed_corpus": PARSING,
    "label_text": PARSING,
    "score_round": PARSING,
    "train_member": (*PARSING, "torch._dynamo"),  # which torch's optimisers import
}
TRANSFORMERS = "transformers.modeling_utils", "transformers.models.auto.tokenization_auto"


def modules_for(store: Store, refs: Iterable[str], exports: bool) -> list[str]:
    """Return the modules to import for these jobs, and for any `exports` of parsers."""
    modules = list(EXPORTING) if exports else []
    for ref in refs:
        recipe = store.recipe(ref, Recipe)
        modules += ["treegraft.jobs", *BY_RULE.get(recipe.rule, ())]
        if isinstance(recipe, EmbedCorpus) and "xlm-roberta" not in recipe.source.transformer:
            modules += TRANSFORMERS  # XLM-R is loaded without that library
    return list(dict.fromkeys(modules))
