"""Downloads. Mirrors are no part of a recipe, so they come from the planner's advice."""

import os
from pathlib import Path

from treegraft.downloads.fetch import fetch
from treegraft.study import recipes
from treegraft.study.store import Store


def download_file(recipe: recipes.Download, store: Store, out: Path) -> None:
    fetch(recipe.remote, out, state=store.root / "downloads", **store.advice(recipe.ref()))


download_treebank = download_wikipedia = download_tagger = download_vectors = download_file
download_matrix = download_parallel = download_aligner = download_file


def download_transformer(recipe: recipes.DownloadTransformer, store: Store, out: Path) -> None:
    """Fill Hugging Face's own cache, where exported parsers will look too."""
    if endpoint := store.advice(recipe.ref())["endpoint"]:
        os.environ["HF_ENDPOINT"] = endpoint  # read when huggingface_hub is imported
    from treegraft.model.pretrained import load_pretrained

    load_pretrained(recipe.transformer, layers=1)
