"""One start of the workflow, or of a command that looks at a study."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from treegraft.errors import InputError
from treegraft.files import read_lines, write_json
from treegraft.home import HOME
from treegraft.settings import read_setting
from treegraft.study.config import Study
from treegraft.study.plan import Plan
from treegraft.study.store import Store


class Launch:
    """`config` is what `files` and the command line gave. A cluster job never needs the plan."""

    def __init__(self, config: Mapping[str, Any], files: Sequence[Path] = ()) -> None:
        if "languages" not in config:
            sample = read_yaml(HOME / "config/config.yaml")
            if not Path(sample["data_root"]).is_dir():
                sample["data_root"] = str(HOME / sample["data_root"])
            config = merged(sample, config)
        name = re.sub(r"[^A-Za-z0-9_.+-]+", "-", "+".join(Path(file).stem for file in files))
        self.study = Study.checked({"name": name.strip("_.+-") or "study", **config}, "config")
        self.store = Store(self.study.store.expanduser())

    @classmethod
    def from_files(cls, files: Sequence[Path], settings: Sequence[str] = ()) -> "Launch":
        """As Snakemake would read `--configfile FILES --config SETTINGS`."""
        config: dict[str, Any] = {}
        for file in files:
            config = merged(config, read_yaml(file))
        for setting in settings:
            config = merged(config, dict([read_setting(setting, "--config")]))
        return cls(config, files)

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.study, self.store)

    def freeze(self) -> Path:
        """A copy of the config that cluster jobs can read, whatever becomes of the user's file."""
        config = self.study.model_dump(mode="json", exclude_unset=True)
        key = hashlib.sha256(json.dumps(config).encode()).hexdigest()[:20]
        if not (path := self.store.root / f"configs/{key}.json").exists():
            write_json(path, config)
        return path.resolve()


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        config = yaml.safe_load("\n".join(read_lines(path)))
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(config, dict):
        raise InputError(f"{path}: a config is a mapping of keys to values")
    return config


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings are merged key by key, and anything else is replaced."""
    result = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if nested else value
    return result
