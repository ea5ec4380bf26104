"""The learnt segmenter that the model of `transfer` inherits, which cuts its text too."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from treegraft import home
from treegraft.catalogue.remotes import transformer_summary
from treegraft.methods import adapting
from treegraft.progress import report
from treegraft.settings import split_revision

if TYPE_CHECKING:
    from treegraft.nn.segmenter import SegmenterNetwork


def inherited_segmenter(
    has_sources: bool, changes: Mapping[str, Any], dry_run: bool
) -> "SegmenterNetwork | None":
    """That of `world`, if the model is to start from it. A dry run downloads nothing."""
    if has_sources or changes.keys() - adapting.SETTINGS:
        return None
    from treegraft.pipeline.folder import segmenter_of

    network = segmenter_of(home.WORLD, "cpu")
    if network and (encoder := network.blueprint.transformer) and not _is_here(encoder):
        if dry_run:
            report("Until the encoder is downloaded, the text is cut by rule alone.")
            return None
        report(f"Cutting the text takes the encoder {transformer_summary(encoder)}.")
    return network


def _is_here(transformer: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    name, revision = split_revision(transformer)
    return Path(name).is_dir() or isinstance(
        try_to_load_from_cache(name, "config.json", revision=revision or None), str
    )
