"""`treegraft cache`."""

from collections import Counter
from typing import Annotated

import typer

from treegraft.cli.options import Cache

COPIES = "copies of your sentences"


def cache(
    folder: Cache = None,
    delete: Annotated[
        bool, typer.Option("--delete", help="Delete everything that is listed.")
    ] = False,
) -> None:
    """List or delete the intermediate results of `transfer` and `distil`.

    They let an interrupted or repeated command go on where it stopped. No saved model needs them.
    """
    from treegraft.store.store import Store
    from treegraft.support.home import cache_folder

    store = Store(cache_folder(folder) / "store")
    sizes, counts = Counter[str](), Counter[str]()
    for ref in filter(store.holds_work, store.refs()):
        sizes[rule := ref.partition("/")[0]] += store.size(ref)
        counts[rule] += 1
    copies = [path.stat().st_size for path in store.texts()]
    if copies:
        sizes[COPIES], counts[COPIES] = sum(copies), len(copies)
    if delete:
        store.empty()
    for rule, size in sizes.most_common():
        print(f"{size / 1e6:10,.1f} MB  {rule} ({counts[rule]:,})")
    fate = "deleted from" if delete else "in"
    print(f"{sizes.total() / 1e6:10,.1f} MB  {fate} {store.root}")
    if sizes and not delete:
        print(
            "Add --delete to delete all this. Downloaded transformers, such as XLM-R, are in "
            "Hugging Face's cache, which `hf cache ls` lists."
        )
