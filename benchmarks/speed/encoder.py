"""The work that every side does in the rows for the encoder alone. It needs no treegraft."""

import json
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from worker import XLMR, Job, Run, timed

Array = NDArray[Any]
LAYERS, PADDING = 8, 1
SUBWORDS = "subwords.json"  # each sentence's ids, from the shortest sentence to the longest


def load_xlmr() -> Any:
    from transformers import AutoModel

    model = AutoModel.from_pretrained(XLMR, num_hidden_layers=LAYERS, add_pooling_layer=False)
    return model.requires_grad_(False)


def _batches(sentences: list[list[int]], limit: int) -> Iterator[Array]:
    """Yield padded ids, with at most `limit` of them in a batch of several sentences."""
    batches: list[list[list[int]]] = []
    for ids in sentences:
        if not batches or len(ids) * (len(batches[-1]) + 1) > limit:
            batches.append([])
        batches[-1].append(ids)
    for batch in batches:
        yield np.array([ids + [PADDING] * (len(batch[-1]) - len(ids)) for ids in batch])


def encoding(job: Job, states: Callable[[Array, Array], Array], limit: int) -> Iterator[Run]:
    """Time `states`, which maps padded ids and their mask to the real subwords' last states.

    The states are saved, so that the sides can be compared.
    """
    batches = list(_batches(json.loads((job.folder / SUBWORDS).read_text()), limit))
    found = list[Array]()
    while True:
        found.clear()
        run = timed(lambda: found.extend(states(ids, ids != PADDING) for ids in batches))
        np.save(job.folder / f"states-{job.system}-{job.variant}.npy", np.concatenate(found))
        yield run
