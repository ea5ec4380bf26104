"""A researcher's own objective, head or filter, as a recipe names it and a job loads it."""

import sys
from functools import cache
from traceback import extract_tb
from types import ModuleType
from typing import Any

from treegraft.store.recipe import Ref
from treegraft.store.store import Store
from treegraft.support.errors import InputError
from treegraft.support.files import read_lines
from treegraft.support.record import Record


class Plugin(Record):
    """One class of a plugin file, and the values of its `Settings`."""

    file: Ref
    name: str
    values: dict[str, Any]

    def load(self, store: Store) -> Any:
        """Load the plugin's class, with `values` as its `settings`."""
        kind = classes_in(store, self.file, str(store.path(self.file)))[self.name]
        settings = settings_of(kind).model_validate(self.values)
        return type(kind)(self.name, (kind,), {"name": self.name, "settings": settings})


def settings_of(kind: type) -> type[Record]:
    return getattr(kind, "Settings", Record)


def classes_in(store: Store, file: str, shown_as: str) -> dict[str, Any]:
    """Run a plugin file, and return its objectives, heads and filters by name."""
    from treegraft.plugins import Filter, Head, Objective

    module = _run("\n".join(read_lines(store.path(file))), file, shown_as)
    found = {
        name: kind
        for name, kind in vars(module).items()
        if isinstance(kind, type) and issubclass(kind, Filter | Head | Objective)
        if kind.__module__ == module.__name__ and name[0].isupper()
    }
    if not found:
        raise InputError(
            f"{shown_as}: has no class whose name starts with a capital and that derives from "
            "Objective, Head or Filter of treegraft.plugins"
        )
    for name, kind in found.items():
        if lacking := getattr(kind, "__abstractmethods__", ()):
            raise InputError(f"{shown_as}: {name} lacks {', '.join(sorted(lacking))}")
        if not issubclass(settings_of(kind), Record):
            raise InputError(f"{shown_as}: derive {name}.Settings from treegraft.plugins.Record")
    return found


@cache
def _run(source: str, file: str, shown_as: str) -> ModuleType:
    name = f"treegraft_plugin_{file.partition('/')[2]}"
    module = sys.modules[name] = ModuleType(name)
    try:
        exec(compile(source, shown_as, "exec", dont_inherit=True), vars(module))
    except SyntaxError as error:
        raise InputError(f"{shown_as}:{error.lineno}: {error.msg}") from None
    except Exception as error:
        *_, line = (at.lineno for at in extract_tb(error.__traceback__) if at.filename == shown_as)
        raise InputError(f"{shown_as}:{line}: {type(error).__name__}: {error}") from None
    return module
