"""Two pieces of work at a time on a CPU, each on half of its cores.

Between its products a parser runs Python, in which a lone piece would leave all cores but one idle.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

import torch

Item = TypeVar("Item")
Made = TypeVar("Made")
LANES = 2  # each more would take the memory of a batch


def in_lanes(make: Callable[[Item], Made], items: Iterable[Item]) -> Iterator[Made]:
    """`map(make, items)`. It changes torch's threads meanwhile, so it is for commands alone."""
    rest, threads = iter(items), torch.get_num_threads()
    first = list(islice(rest, LANES if threads >= LANES else 0))
    if len(first) < LANES:
        yield from map(make, chain(first, rest))
        return
    torch.set_num_threads(threads // LANES)
    pool, waiting = ThreadPoolExecutor(LANES), deque[Future[Made]]()
    try:
        for item in chain(first, rest):
            waiting.append(pool.submit(make, item))
            if len(waiting) > LANES:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
