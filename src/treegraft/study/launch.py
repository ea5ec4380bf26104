"""One start of the workflow, or of a command that looks at a study."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from treegraft.files import at_home, read_json, write_json
from treegraft.home import HOME
from treegraft.settings import read_setting
from treegraft.study.config import Study
from treegraft.study.plan import Plan
from treegraft.study.store import Store
from treegraft.study.yaml_files import merged, read_yaml


class Launch:
    """`config` is what `files` and the command line gave. A cluster job never needs the plan."""

    def __init__(self, config: Mapping[str, Any], files: Sequence[Path] = ()) -> None:
        for file in files:
            read_yaml(Path(file))  # Snakemake would let a repeated key pass
        if "languages" not in config:
            sample = read_yaml(HOME / "config/config.yaml")
            if files:
                del sample["name"]  # or the overlay's tables would replace the sample's
            if not Path(sample["data_root"]).is_dir():
                sample["data_root"] = str(HOME / sample["data_root"])
            config = merged(sample, config)
        name = re.sub(r"[^A-Za-z0-9_.+-]+", "-", "+".join(Path(file).stem for file in files))
        self.study = Study.checked({"name": name.strip("_.+-") or "study", **config}, "config")
        self.store = Store(at_home(self.study.store))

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

    def stamp(self, path: Path) -> None:
        """Renew `path` if the last launch had another config.

        Snakemake compares a job's parameters only if it has a record of all its outputs, and it
        has none of a new study's copies. So tables take this file as an input.
        """
        config = json.dumps(self.study.model_dump(mode="json"), sort_keys=True)
        key = hashlib.sha256(config.encode()).hexdigest()
        if not path.exists() or read_json(path) != key:
            write_json(path, key)
