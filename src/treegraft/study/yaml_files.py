"""YAML as a config holds it: a mapping, with no key twice."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from treegraft.errors import InputError
from treegraft.files import read_lines


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.YAMLError(
                    f"line {key.start_mark.line + 1} repeats the key '{key.value}'"
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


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


def merged(base: Mapping[Any, Any], changes: Mapping[Any, Any]) -> dict[Any, Any]:
    """Mappings are merged key by key, and anything else is replaced."""
    result = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if nested else value
    return result


def overlaid(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """One config on another. Names alone choose among the systems, tables or figures it has."""
    result = merged(base, changes)
    for section in ("systems", "tables", "figures"):
        defined, names = base.get(section), changes.get(section)
        if isinstance(defined, Mapping) and isinstance(names, str | list):
            names = list(map(str, [names] if isinstance(names, str) else names))
            result[section] = {name: defined.get(name) for name in names}
            if section == "systems":  # the others stay defined, as bases and for other tables
                result |= {"systems": result["systems"] | dict(defined), "table1_systems": names}
        elif section == "systems" and isinstance(names, Mapping) and "table1_systems" in base:
            listed = base["table1_systems"] or []
            more = [*([listed] if isinstance(listed, str) else listed), *names]
            result["table1_systems"] = changes.get("table1_systems", more)
    return result
