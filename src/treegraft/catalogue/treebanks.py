"""Languages, their treebanks, and the pools of them that a model learns from."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, model_validator

from treegraft.record import Code, OneOrMore, Record, Several


def _release_as_text(release: object) -> str:
    if release == 2.1:
        raise ValueError('as a number this could be 2.1 or 2.10; write "2.1" or "2.10" in quotes')
    return str(release)


Release = Annotated[str, BeforeValidator(_release_as_text)]


def treebank_name(treebank: str) -> str:
    return Path(treebank).name.removeprefix("UD_")


class Language(Record):
    code: str
    family: str = ""


class Treebank(Record):
    treebank: str  # a UD name such as German-GSD, or a folder, which has a slash
    language: Code
    family: str = ""
    release: Release | None = None  # of UD; by default the study's
    splits: OneOrMore[Literal["train", "dev"]] = ("train",)  # that a pool trains on
    has_dev: bool = True
    licence: str = ""
    credit: str = ""

    @property
    def name(self) -> str:
        return treebank_name(self.treebank)

    @property
    def is_folder(self) -> bool:
        return "/" in self.treebank


class Pool(Record):
    """Its members are entries of a study's `languages`, and treebanks that need no entry."""

    languages: Several[Code] = ()
    treebanks: Several[Treebank] = ()
    cap: PositiveInt | None = None  # sentences of each language
    sampling: Annotated[float, Field(ge=0, le=1)] = 1.0  # a language's share goes as words ** this
    held_out: Annotated[float, Field(ge=0, lt=1)] = 0.0  # of each language, in place of dev sets
    invented_glosses: NonNegativeInt = 0  # so many copies of each unglossed tree, in its place

    @model_validator(mode="after")
    def _check_members(self) -> Self:
        if not (self.languages or self.treebanks):
            raise ValueError("list its `languages` or `treebanks`")
        for code in {treebank.language for treebank in self.treebanks} & {*self.languages}:
            raise ValueError(f"'{code}' is under both `languages` and `treebanks`")
        names = [*self.languages, *(treebank.treebank for treebank in self.treebanks)]
        for name in (name for name in names if names.count(name) > 1):
            raise ValueError(f"it lists '{name}' twice")
        return self
