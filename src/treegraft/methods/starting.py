"""A model folder as the start of training."""

from pathlib import Path
from typing import Any

from treegraft.errors import InputError
from treegraft.files import read_json
from treegraft.store.store import Store

FIRST_MEMBER = "member-1.json", "member-1.safetensors"


def settings_of(model: Path) -> dict[str, Any]:
    """Those that say what its first member is made of."""
    try:
        settings = read_json(model / FIRST_MEMBER[0])["settings"]
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(f"{model}: not a model folder; one holds {FIRST_MEMBER[0]}") from None
    if settings.get("tuned"):
        raise InputError(f"{model}: training cannot start from a model with a `tuned` transformer")
    return settings


def member_files(store: Store, model: Path) -> tuple[str, str]:
    description, weights = (store.add_file(model / name) for name in FIRST_MEMBER)
    return description, weights
