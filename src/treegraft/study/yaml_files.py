"""Reading config files, and laying one over another."""

from collections.abc import Iterable, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import yaml

from treegraft.catalogue.treebanks import TypedRelease
from treegraft.support.errors import InputError
from treegraft.support.files import at_home, read_lines
from treegraft.support.home import HOME

RELEASE_KEYS = ("ud_release", "release")


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, and remembers how a release was typed: 2.20 is not 2.2."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.YAMLError(
                    f"line {key.start_mark.line + 1} repeats the key '{key.value}'"
                )
            seen.add(str(key.value))
        mapping = super().construct_mapping(node, deep)
        for key, value in node.value:
            if key.value in RELEASE_KEYS and isinstance(mapping[key.value], float):
                mapping[key.value] = TypedRelease(value.value)
        return mapping


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        config = yaml.load("\n".join(read_lines(path)), _Loader)
    except RecursionError:
        raise InputError(f"{path}: not valid YAML: it is nested too deeply") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        is_tab = "'\\t'" in (cause := error.problem or "")
        cause = "indent with spaces, not tabs" if is_tab else cause
        raise InputError(f"{path}:{line}: not valid YAML: {cause}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(config, dict):
        raise InputError(f"{path}: a config is a mapping of keys to values")
    return config


def with_bases(configs: Iterable[tuple[Mapping[str, Any], Path | None]]) -> list[dict[str, Any]]:
    """Return the layers of these configs: each comes after those that it `extends`.

    Each config is given with the file that it was read from. A file is a layer only once, so that
    a base does not undo what an earlier config changed in it. A base's `name` is not inherited,
    since it names the folder of that study's tables.
    """
    layers: list[dict[str, Any]] = []
    added: set[Path] = set()

    def add(config: Mapping[str, Any], file: Path | None, extended_by: list[Path]) -> None:
        chain = [*extended_by, file.resolve()] if file else extended_by
        for name in _as_list(config.get("extends") or []):
            base = _find_base(str(name), file)
            if base.resolve() in chain:
                raise InputError(f"{file}: extends: {base} would extend itself")
            if base.resolve() not in added:
                add({k: v for k, v in read_yaml(base).items() if k != "name"}, base, chain)
        layers.append({key: value for key, value in config.items() if key != "extends"})
        added.update(chain[-1:])

    for config, file in configs:
        add(config, file, [])
    return layers


def _find_base(name: str, file: Path | None) -> Path:
    """Look beside the extending file, and then among treegraft's own configs."""
    beside = (file.parent if file else Path()) / at_home(name)
    for path in (beside, HOME / "config" / name, HOME / name):
        # A user's own laptop.yaml may extend treegraft's.
        if path.is_file() and not (file and path.samefile(file)):
            return path
    raise InputError(
        f"{file or 'config'}: extends: there is no other file {beside}, "
        "nor is it one of treegraft's own configs"
    )


def read_config(file: Path) -> dict[str, Any]:
    """Read a config file, laid over those that it extends."""
    return reduce(overlaid, with_bases([(read_yaml(file), file)]))


def merged(base: Mapping[Any, Any], changes: Mapping[Any, Any]) -> dict[Any, Any]:
    """Merge `changes` into a copy of `base`: mappings key by key, anything else by replacement."""
    result = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if nested else value
    return result


def overlaid(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Lay one config over another.

    Bare names under `systems`, `tables` or `figures` select among those that `base` defines.
    `round_overrides` follow those of `base`, so that changing one round leaves the others as they
    were. An empty list drops those of `base`.
    """
    result = merged(base, changes)
    earlier, later = base.get("round_overrides"), changes.get("round_overrides")
    if earlier and later:
        result["round_overrides"] = [*_as_list(earlier), *_as_list(later)]
    for section in ("systems", "tables", "figures"):
        defined, names = base.get(section), changes.get(section)
        if isinstance(defined, Mapping) and isinstance(names, str | list):
            names = list(map(str, [names] if isinstance(names, str) else names))
            result[section] = {name: defined.get(name) for name in names}
            if section == "systems":  # the others stay defined, as bases and for other tables
                result |= {"systems": result["systems"] | dict(defined), "table1_systems": names}
        elif section == "systems" and isinstance(names, Mapping) and "table1_systems" in base:
            more = [*_as_list(base["table1_systems"] or []), *names]
            result["table1_systems"] = changes.get("table1_systems", more)
    return result


def _as_list(value: Any) -> list[Any]:
    """Return a config's list, which may be written as its only item."""
    return list(value) if isinstance(value, list | tuple) else [value]
