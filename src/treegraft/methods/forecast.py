"""How long jobs will take in this process, by a measurement of this machine's CPU."""

import timeit
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from functools import cache

import torch
from torch import nn

from treegraft.jobs.features import FEATURE_SIZE, TransformerCost
from treegraft.model.nn.precision import choose_precision, frozen_in_bfloat16
from treegraft.model.nn.transformer.low_rank import add_low_rank
from treegraft.store.recipe import Cost, Recipe
from treegraft.store.runner import Runner

ROWS, RANK, PASSES = 256, 32, 10
# How long a FLOP takes, as a multiple of what is measured in float32: for all that a transformer
# does beside its large products, and for the other layers. benchmarks/waiting.py checks the result.
BESIDE_PRODUCTS, OTHER_LAYERS = 0.6, 1.8
SECONDS_A_JOB, SECONDS_TO_EXPORT = 1, 3  # to load and save networks


@cache
def measured_rate(precision: str) -> float:
    """Time the fine-tuning of a transformer's feed-forward block; return its FLOP a second."""
    wide = 4 * FEATURE_SIZE
    block = nn.Sequential(nn.Linear(FEATURE_SIZE, wide), nn.GELU(), nn.Linear(wide, FEATURE_SIZE))
    add_low_rank(block, RANK)
    rows = torch.ones(ROWS, FEATURE_SIZE, requires_grad=True)
    with frozen_in_bfloat16(block) if precision == "bfloat16" else nullcontext():
        seconds = timeit.repeat(lambda: block(rows).sum().backward(), number=1, repeat=PASSES)
    # The first passes compile the products and fault in their memory, so the fastest counts.
    return 8 * ROWS * FEATURE_SIZE * wide / min(seconds)


def seconds_for(
    runner: Runner, refs: Iterable[str], subword_factor: Callable[[str], float] = lambda ref: 1.0
) -> float:
    """Estimate the time to run these jobs and export their parser, downloads aside.

    In a job, a transformer reads `subword_factor` times as many subwords as the cost assumes.
    """
    store = runner.store
    costs = {ref: store.recipe(ref, Recipe).cost(store) for ref in runner.unfinished(refs)}
    each = (_seconds(cost, subword_factor(ref)) for ref, cost in costs.items() if cost.flop)
    return SECONDS_TO_EXPORT + sum(each)


def _seconds(cost: Cost, subword_factor: float) -> float:
    in_transformer, precision = 0.0, "float32"
    if isinstance(cost, TransformerCost):
        in_transformer = cost.in_transformer
        if in_transformer and cost.precision != "float32":
            precision = choose_precision("auto", torch.device("cpu"))
    products = subword_factor * in_transformer
    rest = BESIDE_PRODUCTS * products + OTHER_LAYERS * (cost.flop - in_transformer)
    return SECONDS_A_JOB + products / measured_rate(precision) + rest / measured_rate("float32")


def forecast(seconds: float) -> str:
    amount = f"{5 * max(1, round(seconds / 5))} s" if seconds < 150 else f"{seconds / 60:.0f} min"
    return f"On this machine's CPU it will take roughly {amount}, downloads aside."
