"""One start of the workflow, or of a command that looks at a study."""

import hashlib
import json
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

from treegraft.migrations import open_store
from treegraft.settings import read_setting
from treegraft.store.store import Store
from treegraft.study.config import Study
from treegraft.study.yaml_files import merged, overlaid, read_yaml, with_bases
from treegraft.support.files import at_home, write_json
from treegraft.support.home import HOME


class Launch:
    """A study's config, assembled from its files and the command line, and its store.

    `config` holds changes to `files`, and may include the files' content too, as Snakemake's does.
    What `command_line` says has the last word, even where one of the files says the same.
    `locate` gives the real place of a path that the workflow writes, as under a module's prefix.
    """

    def __init__(
        self,
        config: Mapping[str, Any],
        files: Sequence[Path] = (),
        command_line: Mapping[str, Any] | None = None,
        locate: Callable[[str], str] = str,
    ) -> None:
        self._locate = locate
        # Read again, since Snakemake lets a repeated key pass, and a list replace a mapping.
        files = list(map(Path, files))
        in_files = list(map(read_yaml, files))
        given = reduce(merged, in_files, dict[str, Any]())
        changes = merged(_changes(given, config), command_line or {})
        layers = with_bases([*zip(in_files, files, strict=True), (changes, None)])
        self.origin = " and ".join(map(str, files))  # for people
        if not any("languages" in layer for layer in layers):
            sample = read_yaml(HOME / "config/config.yaml")
            if files:
                del sample["name"]  # or the overlay's tables would replace the sample's
            if not Path(sample["data_root"]).is_dir():
                sample["data_root"] = str(HOME / sample["data_root"])
            layers.insert(0, sample)
            over = f"{self.origin}, which lists no languages and so changes " if files else ""
            self.origin = f"{over}the tiny offline sample"
        config = reduce(overlaid, layers)
        name = re.sub(r"[^A-Za-z0-9_.+-]+", "-", "+".join(file.stem for file in files))
        self.study = Study.checked({"name": name.strip("_.+-") or "study", **config}, "config")

    @classmethod
    def from_files(cls, files: Sequence[Path], settings: Sequence[str] = ()) -> "Launch":
        """As Snakemake would read `--configfile FILES --config SETTINGS`."""
        changes = (dict([read_setting(setting, "--config")]) for setting in settings)
        return cls({}, files, reduce(merged, changes, dict[str, Any]()))

    @property
    def results(self) -> Path:
        return Path(self._locate("results"))

    @cached_property
    def store(self) -> Store:
        root = Path(self._locate(at_home(self.study.store).as_posix()))
        return open_store(root, private=False)  # a research group may share it

    def freeze(self) -> Path:
        """Save a copy of the config in the store, and return its path.

        Cluster jobs read the copy, whatever becomes of the user's file.
        """
        config = self.study.model_dump(mode="json", exclude_unset=True)
        key = hashlib.sha256(json.dumps(config).encode()).hexdigest()[:20]
        if not (path := self.store.root / f"configs/{key}.json").exists():
            write_json(path, config)
        return path.resolve()


def typed_command() -> list[str]:
    """Return the command that started this process, for a message that suggests a change to it."""
    program, *arguments = sys.argv
    if Path(program).name == "__main__.py":
        return [sys.executable, "-m", Path(program).parent.name, *arguments]
    return [program, *arguments]


def _changes(base: Mapping[str, Any], config: Mapping[str, Any]) -> dict[str, Any]:
    """The part of `config` that `base` does not say already."""
    return {
        key: _changes(base[key], value)
        if isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        else value
        for key, value in config.items()
        if key not in base or base[key] != value
    }
