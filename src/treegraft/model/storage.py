"""The model folder: JSON and safetensors, so that loading runs no code.

parser.json              format version, the members' weights in the ensemble, provenance
member-<n>.json          a member's settings and vocabularies
member-<n>.safetensors   its weights
vectors.json, vectors.safetensors   the word vectors of the language to be parsed, if any
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PositiveFloat
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from treegraft.errors import InputError
from treegraft.files import read_json, write_json
from treegraft.model.device import choose_device
from treegraft.model.ensemble import Ensemble
from treegraft.model.network import Blueprint, Network
from treegraft.model.parser import Parser
from treegraft.settings import Record, split_revision
from treegraft.vectors.table import Vectors

FORMAT_VERSION = 1


class _Manifest(Record):
    format_version: int
    weights: Annotated[list[PositiveFloat], Field(min_length=1)]
    about: dict[str, Any]  # for people; nothing reads it


def save_parser(parser: Parser, folder: Path, about: Mapping[str, Any]) -> None:
    folder.mkdir(exist_ok=True)
    for number, member in enumerate(parser.ensemble.members, 1):
        write_json(folder / f"member-{number}.json", member.blueprint.model_dump())
        (folder / f"member-{number}.safetensors").write_bytes(save(member.learnt_weights()))
    if parser.vectors:
        parser.vectors.save(folder)
    weights = parser.ensemble.weights
    manifest = _Manifest(format_version=FORMAT_VERSION, weights=weights, about=dict(about))
    write_json(folder / "parser.json", manifest.model_dump())


def export_parser(parser: Parser, folder: Path, about: Mapping[str, Any]) -> None:
    """Save for use from any working directory: a transformer's folder gets its full path."""
    for member in parser.ensemble.members:
        name, _ = split_revision(member.settings.transformer or "")
        if name and Path(name).is_dir():
            settings = member.settings.model_copy(update={"transformer": str(Path(name).resolve())})
            member.blueprint = member.blueprint.model_copy(update={"settings": settings})
    save_parser(parser, folder, about)


def load_parser(folder: Path, device: str = "auto") -> Parser:
    ensemble = load_ensemble(folder, device)
    sizes = {member.blueprint.vector_size for member in ensemble.members} - {0}
    if not sizes:
        return Parser(ensemble, None)
    with _reading(folder / "vectors.safetensors"):
        vectors = Vectors.load(folder)
        if sizes != {vectors.size}:
            raise ValueError("these are not the vectors that the model was trained with")
    return Parser(ensemble, vectors)


def load_ensemble(folder: Path, device: str = "auto") -> Ensemble:
    chosen = choose_device(device)
    path = folder / "parser.json"
    if not path.is_file():
        raise InputError(f"{folder}: not a model folder; one holds a file named parser.json")
    with _reading(path):
        description = read_json(path)
        if (version := description["format_version"]) > FORMAT_VERSION:
            raise InputError(
                f"{folder}: the model has format {version}, and this treegraft reads up to "
                f"format {FORMAT_VERSION}; upgrade treegraft"
            )
        weights = _Manifest.model_validate(description).weights
    members = []
    for number in range(1, len(weights) + 1):
        with _reading(path := folder / f"member-{number}.json"):
            network = Network(Blueprint.model_validate_json(path.read_bytes()))
        with _reading(path := folder / f"member-{number}.safetensors"):
            network.restore(load_file(path))
        members.append(network.to(chosen).eval())
    return Ensemble(members, weights)


def join_members(folders: Sequence[Path], weights: Sequence[float], device: str) -> Ensemble:
    """One ensemble from stored models of one member each."""
    return Ensemble([load_ensemble(folder, device).members[0] for folder in folders], weights)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"{path}: the model is damaged or incomplete ({cause}); copy its folder again"
        ) from None
