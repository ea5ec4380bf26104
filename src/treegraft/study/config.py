"""The schema of a study's config file. `config/README.md` explains each key."""

import re
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from treegraft.downloads.catalogue import source_names
from treegraft.errors import InputError, suggest
from treegraft.settings import (
    Changes,
    Code,
    Name,
    OneOrMore,
    Rate,
    Record,
    Several,
    System,
    with_dropouts,
)
from treegraft.study.layouts import RIGHT_ARC, Layout, over_built_in
from treegraft.study.yaml_files import merged
from treegraft.systems import SYSTEMS

Sweep = tuple[tuple[str, Any], ...]  # settings and their values
TABLE1_SYSTEMS = ("biaffine", "multitask", "bert")
# Outputs that have rules of their own.
TAKEN = re.compile(
    r"table[12](-partial)?|scores|comparison|universal.*|language_det.*|transition_.*"
)


def treebank_name(treebank: str) -> str:
    return Path(treebank).name.removeprefix("UD_")


class Language(Record):
    family: str = ""
    same_as: Code | None = None
    treebanks: Several[str] = ()
    annotated: Path | None = None
    optional: bool = False
    unscored_tags: Several[str] = ()
    has_dev: bool = True
    split_dev: PositiveInt | None = None
    text: Path | None = None
    text_from_train: bool = False
    words: Path | None = None
    tagger: Path | None = None
    parallel: OneOrMore[str] | None = None
    alignments: Path | None = None
    vectors: Path | None = None
    glove: PositiveInt | None = None
    monolingual_transformer: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.family) == bool(self.same_as):
            raise ValueError("give either `family` or `same_as`")
        if not (self.treebanks or self.words):
            raise ValueError("give `treebanks`, or for a language that has none, `words`")
        if self.words and (self.text or self.text_from_train):
            raise ValueError("`words` takes the place of `text` and `text_from_train`")
        if self.same_as and (self.parallel or self.alignments):
            raise ValueError(f"give the parallel text to '{self.same_as}'; this shares it")
        if (self.text and self.text_from_train) or (self.vectors and self.glove):
            raise ValueError("give `text` or `text_from_train`, and `vectors` or `glove`, not both")
        if len(set(map(treebank_name, self.treebanks))) < len(self.treebanks):
            raise ValueError(
                "treebanks: two have the same name, so their scores could not be told apart"
            )
        return self

    @property
    def name(self) -> str:
        return "+".join(map(treebank_name, self.treebanks))

    @property
    def trained_on(self) -> str:
        return f"dev less {self.split_dev}" if self.split_dev else "train"


class TextOptions(Record):
    sentences: PositiveInt = 15_000
    min_words: PositiveInt = 11
    held_out: PositiveInt = 500
    wikipedia: Annotated[str, Field(pattern=r"^(snapshot|\d{8})$"), BeforeValidator(str)] = (
        "snapshot"
    )
    characters: PositiveInt = 30_000_000


class TaggerOptions(Record):
    source: Literal["published", "train", "dev"] = "published"
    sentences: PositiveInt | None = None
    tokenizer: str = "epochs=10"
    tagger: str = "iterations=10"


class FastTextOptions(Record):
    english_text: OneOrMore[Path] | None = None
    size: PositiveInt = 100
    epochs: PositiveInt = 5
    min_count: PositiveInt = 2


class VectorOptions(Record):
    method: Literal["published", "aligned", "projection", "mapped"] = "published"
    english: Path | None = None
    glove: PositiveInt | None = None
    words: PositiveInt = 200_000
    fasttext: FastTextOptions = FastTextOptions()
    aligner: Literal["berkeley", "eflomal"] = "berkeley"
    berkeley_jar: Path | None = None
    pairs: PositiveInt | None = None

    @model_validator(mode="after")
    def _one_english_source(self) -> Self:
        if self.english and self.glove:
            raise ValueError("give `english` or `glove`, not both")
        if (self.english or self.glove) and self.method in ("published", "aligned"):
            raise ValueError("`english` and `glove` need the method projection or mapped")
        if self.method == "mapped" and self.glove not in (None, self.fasttext.size):
            raise ValueError(f"to be mapped onto this GloVe, fasttext.size must be {self.glove}")
        return self


class DownloadOptions(Record):
    offline: bool = False
    mirrors: dict[str, str] = Field(default_factory=dict)
    checksums: dict[str, str] = Field(default_factory=dict)
    contact: str | None = None
    accept_berkeley_licence: bool = False

    @model_validator(mode="after")
    def _known_sources(self) -> Self:
        _require("mirrors", self.mirrors, {*source_names(), "transformers"})
        return self


class RoundOverride(Record):
    system: Name | None = None
    target: Code | None = None
    round: PositiveInt
    set: Changes

    @model_validator(mode="after")
    def _has_teacher(self) -> Self:
        if self.round == 1 and any(key.startswith("confidence") for key in self.set):
            raise ValueError("round 1 has no teacher, so confidence starts in round 2")
        return self

    def applies(self, system: str, target: str) -> bool:
        return self.system in (None, system) and self.target in (None, target)


class UniversalOptions(Record):
    languages: OneOrMore[Code]
    systems: OneOrMore[Name] = ("arcswift-plain", "arcswift-detector", "arcswift")
    main_system: Name = "arcswift"
    dropouts: OneOrMore[Rate] = (0.05, 0.5)
    detector_learning_rates: OneOrMore[PositiveFloat] = (0.1, 0.01, 0.001)
    detector_sizes: OneOrMore[PositiveInt] = (5,)
    decoders_on: Code = "en"

    @model_validator(mode="after")
    def _several_languages(self) -> Self:
        if not 1 < len(self.languages) == len(set(self.languages)):
            raise ValueError("languages: list at least two, each once")
        return self


class Study(Record):
    name: Name = "study"
    notice: str = ""
    data_root: Path = Path("data")
    store: Path = Path("results/store")
    ud_release: str = "2.2"
    languages: dict[Code, Language]
    source: OneOrMore[Code] = ("en",)
    targets: Several[Code] = ()
    monolingual: Several[Code] = ()
    universal: UniversalOptions | None = None
    tables: dict[Name, Layout] = Field(default_factory=dict)
    figures: dict[Name, Layout] = Field(default_factory=dict)
    repeats: PositiveInt = 1
    train_sentences: PositiveInt | None = None
    dev_sentences: PositiveInt | None = None
    data_seed: NonNegativeInt = 1
    text: TextOptions = TextOptions()
    tagger: TaggerOptions = TaggerOptions()
    vectors: VectorOptions = VectorOptions()
    downloads: DownloadOptions = Field(default_factory=DownloadOptions)
    settings: Changes = Field(default_factory=dict)
    systems: dict[Name, Changes] = Field(
        default_factory=lambda: {name: dict[str, Any]() for name in TABLE1_SYSTEMS}
    )
    round_overrides: Several[RoundOverride] = ()

    @field_validator("ud_release", mode="before")
    @classmethod
    def _release_as_text(cls, release: object) -> str:
        if release == 2.1:
            raise ValueError(
                'as a number this could be 2.1 or 2.10; write "2.1" or "2.10" in quotes'
            )
        return str(release)

    @field_validator("languages", mode="before")
    @classmethod
    def _one_norwegian(cls, languages: Any) -> Any:
        """One config file may quote `no`, and the next one not."""
        result: dict[Any, Any] = {}
        for code, language in languages.items() if isinstance(languages, Mapping) else ():
            result = merged(result, {"no" if code is False else code: language})
        return result or languages

    @field_validator("systems", mode="before")
    @classmethod
    def _names_alone(cls, systems: Any) -> Any:
        names = [systems] if isinstance(systems, str) else systems
        return dict.fromkeys(map(str, names)) if isinstance(names, list) else systems

    @field_validator("tables", "figures", mode="before")
    @classmethod
    def _with_built_in(cls, layouts: Any, info: ValidationInfo) -> Any:
        return over_built_in(str(info.field_name), layouts)

    @property
    def layouts(self) -> dict[str, Layout]:
        return self.tables | self.figures

    def language_of(self, code: str) -> str:
        """The code of the language that an entry of `languages` is a treebank of."""
        return self.languages[code].same_as or code if code in self.languages else code

    def _check_layouts(self) -> set[str]:
        """Gives the systems that they use."""
        systems = set()
        for name, layout in self.layouts.items():
            key = f"{'tables' if name in self.tables else 'figures'}.{name}"
            if TAKEN.fullmatch(name) or (name in self.tables and name in self.figures):
                raise ValueError(f"{key}: another output has this name")
            for series in layout.experiments:
                system, pairs = series.system or layout.system, series.pairs or layout.pairs or {}
                _require(f"{key}: system", [system], {*SYSTEMS, *self.systems, RIGHT_ARC})
                _require(f"{key}: pairs", chain(pairs, *pairs.values()), self.languages)
                if not pairs and not self.targets:
                    raise ValueError(f"{key}: give it `pairs`, or the study `targets`")
                systems.add(system)
        return systems - {RIGHT_ARC}

    @model_validator(mode="after")
    def _check_names_and_settings(self) -> Self:
        _require("source", self.source if self.targets else (), self.languages)
        _require("targets", self.targets, self.languages)
        _require("monolingual", self.monolingual, self.languages)
        for code in set(self.source) & set(self.targets):
            raise ValueError(f"targets: '{code}' is the source; list it under monolingual")
        languages = {code for code, language in self.languages.items() if not language.same_as}
        for code in self.languages.keys() - languages:
            _require(f"languages.{code}.same_as", [self.language_of(code)], languages)
        names = set(self.systems) | self._check_layouts()
        if universal := self.universal:
            _require("universal.languages", universal.languages, self.languages)
            _require("universal.decoders_on", [universal.decoders_on], self.languages)
            _require("universal.systems", universal.systems, {*SYSTEMS, *names})
            _require("universal.main_system", [universal.main_system], {*SYSTEMS, *names})
            names |= {*universal.systems, universal.main_system}
        elif not self.layouts and not (self.systems and (self.targets or self.monolingual)):
            raise ValueError("nothing to run; list systems, and targets or monolingual languages")
        # A transformer can come from a preset, so fine_tune alone is no fault yet.
        System.checked({"transformer": "any"} | self.settings, "settings")
        for index, override in enumerate(self.round_overrides):
            key = f"round_overrides.{index}"
            _require(f"{key}.system", filter(None, [override.system]), names)
            _require(f"{key}.target", filter(None, [override.target]), self.languages)
            System.checked({"transformer": "any"} | override.set, f"{key}.set")
        for name in sorted(names):
            System.checked(self._changes(name), f"systems.{name}")
        return self

    def _changes(self, name: str, derived: tuple[str, ...] = ()) -> dict[str, Any]:
        """The built-in system around the study's settings, then the changes of each derived one."""
        own = dict(self.systems.get(name, {}))
        if (base := own.pop("base", None)) is None:
            if name not in SYSTEMS:
                raise InputError(
                    f"systems.{name}: not a built-in system; give it a `base`, "
                    f"or {suggest(name, SYSTEMS)}"
                )
            return SYSTEMS[name].around(self.settings) | own
        _require(f"systems.{name}.base", [str(base)], {*SYSTEMS, *self.systems})
        if base in (name, *derived):
            raise InputError(f"systems.{name}.base: '{base}' would be derived from itself")
        return self._changes(base, (name, *derived)) | own

    def system(self, name: str, target: str, round_: int, swept: Sweep = ()) -> System:
        """A system's settings in one round of one experiment. A sweep has the last word."""
        changes = self._changes(name)
        for override in self.round_overrides:
            if override.applies(name, target) and override.round == round_:
                changes |= override.set
        return System.checked(
            changes | with_dropouts(dict(swept)), f"config: round {round_} of {name}"
        )


def _require(key: str, names: Iterable[str], known: Mapping[str, object] | set[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{key}: '{name}' is not defined; {suggest(name, known)}")
