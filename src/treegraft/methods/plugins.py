"""From the settings `Name: true` and `Name.setting: value` to the plugins of a job."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from treegraft.jobs.plugins import Plugin, classes_in, settings_of
from treegraft.settings import System
from treegraft.store.store import Store
from treegraft.support.errors import InputError, suggest
from treegraft.support.files import at_home, read_lines
from treegraft.support.record import Record
from treegraft.training.filters import Filter


class Plugins:
    """The classes of a study's plugin files."""

    def __init__(self) -> None:
        self._classes: dict[str, tuple[str, type]] = {}  # each with its file

    def add(self, path: Path, store: Store) -> None:
        """Register a plugin file's classes.

        Jobs run the store's copy, so the file may be edited while they wait.
        """
        file = store.add_text("\n".join(read_lines(at_home(path))), path.name)
        for name, kind in classes_in(store, file, str(path)).items():
            if self._classes.setdefault(name, (file, kind))[0] != file:
                raise InputError(f"{path}: another plugin has a class {name} too; rename one")

    def check(self, keys: Iterable[str]) -> None:
        known = {*self._classes}
        for name, (_, kind) in self._classes.items():
            known.update(f"{name}.{setting}" for setting in settings_of(kind).model_fields)
        for key in sorted(set(keys) - known):
            hint = suggest(key, known) if known else "only a plugin's setting starts with a capital"
            if key.lower() in System.model_fields:
                hint = f"did you mean '{key.lower()}'?"
            raise InputError(f"config: unknown key '{key}'; {hint}")

    def chosen(self, settings: Mapping[str, Any], filters: bool) -> tuple[Plugin, ...]:
        """Return the plugins that `settings` turn on: `filters`, or else objectives and heads."""
        if not settings:
            return ()
        self.check(settings)
        found = []
        for name, (file, kind) in sorted(self._classes.items()):
            parts = ((key.partition("."), value) for key, value in settings.items())
            given = {own: value for (of, _, own), value in parts if of == name and own}
            if given and name not in settings:
                raise InputError(f"config: {name}.{min(given)} needs `{name}: true`, or false")
            switch = _Switch.checked({"on": settings.get(name, False)}, f"config: {name}")
            if switch.on and issubclass(kind, Filter) == filters:
                values = settings_of(kind).checked(given, f"config: {name}").model_dump(mode="json")
                found.append(Plugin(file=file, name=name, values=values))
        return tuple(found)


class _Switch(Record):
    on: bool
