"""The kinds of job. Each is one class, with its recipe, version, cost and work."""

from treegraft.jobs import (
    detector,
    distilling,
    downloads,
    features,
    rounds,
    scoring,
    segmenter,
    text,
    training,
    translations,
    treebanks,
    vectors,
)

__all__ = [
    "detector",
    "distilling",
    "downloads",
    "features",
    "rounds",
    "scoring",
    "segmenter",
    "text",
    "training",
    "translations",
    "treebanks",
    "vectors",
]
