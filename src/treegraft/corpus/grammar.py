"""A user's sketch grammar: what their labels, word classes and clitics mean in UD."""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import yaml
from pydantic import AfterValidator, BeforeValidator, field_validator

from treegraft.corpus.text import clean
from treegraft.corpus.upos import UNIVERSAL_TAGS
from treegraft.support.errors import InputError, suggest
from treegraft.support.files import display_name, read_lines
from treegraft.support.record import Record

VERSION = 1
ALL = "all"  # among `clitics`
FEATURE = re.compile(r"[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?=[A-Z0-9][A-Za-z0-9]*")


class Meaning(NamedTuple):
    """What a label or a word class says about a word in UD."""

    upos: str  # empty if it says none
    features: tuple[str, ...]  # such as `Case=Erg`

    @classmethod
    def of(cls, text: str) -> "Meaning":
        """Parse a UPOS tag, features or both, such as `DET PronType=Dem`."""
        items = text.replace("|", " ").split()
        tags = [item for item in items if "=" not in item]
        features = [item for item in items if "=" in item]
        for tag in tags:
            if tag not in UNIVERSAL_TAGS:
                hint = suggest(tag.upper(), UNIVERSAL_TAGS)
                raise ValueError(f"'{tag}' is neither a UPOS tag nor a Feature=Value; {hint}")
        if len(tags) > 1:
            raise ValueError(f"give one UPOS tag, not {' and '.join(tags)}")
        for feature in features:
            if not FEATURE.fullmatch(feature):
                raise ValueError(f"'{feature}' is not written as UD's features are: Case=Erg")
        return cls("".join(tags), tuple(features))


def _as_text(value: object) -> object:
    is_list = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return " ".join(value) if is_list else value  # type: ignore[arg-type]


def _as_list(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _or_empty(value: object) -> object:
    return value or {}


def _checked(text: str) -> str:
    meaning = Meaning.of(text)
    return " ".join(filter(None, [meaning.upos, *meaning.features]))


Name = Annotated[str, AfterValidator(clean)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_as_list)]
Meanings = Annotated[
    dict[Name, Annotated[str, BeforeValidator(_as_text), AfterValidator(_checked)]],
    BeforeValidator(_or_empty),
]


class Grammar(Record):
    """The content of a grammar file. An empty one leaves everything to the defaults."""

    version: int = VERSION
    labels: Meanings = {}  # noqa: RUF012
    classes: Meanings = {}  # noqa: RUF012
    clitics: Names = ()  # their forms or glosses
    auxiliaries: Names = ()  # lemmas
    linkers: Names = ()  # labels, such as that of an ezafe, on a word whose modifier follows it

    @field_validator("version")
    @classmethod
    def _is_known(cls, version: int) -> int:
        if version > VERSION:
            raise ValueError(f"this treegraft reads up to version {VERSION}; upgrade treegraft")
        return version

    @property
    def features(self) -> list[str]:
        """The features that its labels and classes give, such as `Case=Erg`, in UD's order."""
        meanings = map(Meaning.of, [*self.labels.values(), *self.classes.values()])
        return sorted({each for meaning in meanings for each in meaning.features}, key=str.lower)


NO_GRAMMAR = Grammar()


class _Loader(yaml.BaseLoader):
    """Reads every scalar as text, since `no` and `1` may be a form and a label."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        counts = Counter[str]()
        for key, _ in node.value:
            counts[str(key.value)] += 1
            if counts[str(key.value)] > 1:
                problem = f"'{key.value}' is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def read_grammar(path: Path) -> Grammar:
    """Read a grammar file, or raise `InputError` with the place and the cause of its fault."""
    name = display_name(path)
    try:
        values = yaml.load("\n".join(read_lines(path)), _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = "indent with spaces, not tabs" if "'\\t'" in str(error.problem) else error.problem
        raise InputError(f"{name}:{line}: not valid YAML: {cause}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{name}: not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(values, dict | None):
        raise InputError(
            f"{name}: this is not a grammar file, which has sections such as `labels:`; `treegraft "
            "convert TEXT --draft-grammar FILE` writes one"
        )
    return Grammar.checked(values, name)
