"""The schema of a study's config file. Its docstrings become `docs/reference/settings.md`."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, count
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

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

from treegraft.catalogue.treebanks import Language, Pool, Release, Treebank, treebank_name
from treegraft.jobs.segmenter import SegmenterOptions
from treegraft.methods.data_root import DownloadOptions
from treegraft.settings import Changes, Rate, System, split_off_plugins, with_dropouts
from treegraft.study.layouts import RIGHT_ARC, Layout, over_built_in
from treegraft.study.yaml_files import merged
from treegraft.support.errors import InputError, require, suggest
from treegraft.support.record import Code, Name, OneOrMore, Record, Several
from treegraft.systems import SYSTEMS

Sweep = tuple[tuple[str, Any], ...]  # settings and their values
SWEEP = "tables and figures"
TABLE1_SYSTEMS = ("biaffine", "multitask", "bert")
# Outputs that have rules of their own.
TAKEN = re.compile(
    r"table[12](-partial)?|scores|comparison|universal.*|language_det.*|transition_.*"
)


class Layer(NamedTuple):
    """Settings from one place. Later layers win."""

    where: str | None  # in the config; None for a built-in system's
    changes: Mapping[str, Any]


def flattened(layers: list[Layer]) -> dict[str, Any]:
    return {key: value for layer in layers for key, value in layer.changes.items()}


class LanguageEntry(Record):
    """A language, or further treebanks of one, and where its data are.

    Self-training needs UPOS tags on a target's text. A target with only a test set takes the
    published tagger of another treebank of its language, if there is one. Otherwise give it a
    `tagger`, or set `tagger_size` so that the parsers tag the text themselves.

    A source needs no dev set, since the other sources' dev sets choose the best epoch. If none has
    one, a tenth of each source is held out. A target that shares a treebank with a source gets a
    warning, and a `note` in every table.
    """

    family: str = ""
    """Any label, such as `IE.Germanic`. The teacher's trees weigh more where source and target have
    the same. Give either this or `same_as`."""
    same_as: Code | None = None
    """The code of another entry, of whose language this entry holds further treebanks. It shares
    that entry's family, and also its text, tagger and vectors unless it names its own."""
    treebanks: Several[str] = ()
    """UD names such as `German-GSD`, or folders (written with a `/`) that hold `train.conllu`,
    `dev.conllu` and `test.conllu`, each with any prefix such as `my-`. Several treebanks are merged
    for training, and their test sets are scored one by one and together. A target needs only a test
    set. Required unless `words` is given."""
    release: Release | None = None
    """The UD release of these treebanks. Default: `ud_release`. A folder's release is reported as
    unknown, unless it is given here or the folder lies in one such as `ud-treebanks-v2.16`."""
    annotated: Path | None = None
    """A CoNLL-U file of this target's gold trees, which join the training data of every round."""
    optional: bool = False
    """If this treebank's folder lacks a split, build the `tables` and `figures` without it, and say
    so in them. Table 1 always needs all its languages."""
    lacks: Several[Literal["vectors", "tagger"]] = ()
    """`vectors`, `tagger` or both, for a target whose data cannot give them. The cells of the
    systems that need them say `missing`, and so does their `AVG`. A shared student goes without
    this target's text."""
    unscored_tags: Several[str] = ()
    """Leave words with these gold UPOS or XPOS tags out of this target's scores."""
    has_dev: bool = True
    """Set this to false for a treebank that has no dev set to download. For UD 2.2 that is known
    already."""
    split_dev: PositiveInt | None = None
    """For a language without a training set: hold out this many sentences of its dev set as dev,
    and train on the rest."""
    text: Path | None = None
    """The unlabeled text: a file with a sentence a line, a Wikipedia dump (`.xml`) or a snapshot
    (`.parquet`). Default: `text/<code>.txt`, or else a download of Wikipedia."""
    text_from_train: bool = False
    """Take the words of the training set as the unlabeled text, without their tags and trees."""
    words: Path | None = None
    """Unlabeled sentences as CoNLL-U, in place of `text`. All are used, with any UPOS tags that
    they have, so keep test sentences out of the file yourself."""
    tagger: Path | None = None
    """A UDPipe 1 model file, in place of the one that the study's `tagger.source` gives."""
    translations: Annotated[Several[Path], Field(max_length=2)] = ()
    """For the system `translated`: a text in this language and its translation, as the two files of
    `treegraft transfer --parallel`, or one file that holds both. Pairs with a sentence of the dev
    or test sets are left out."""
    parallel: OneOrMore[str] | None = None
    """Corpora that are parallel with English: names under `parallel/en-<code>/`, or paths (written
    with a `/`) without the final `.en` or `.<code>`. `europarl`, `opensubtitles`, `hindencorp`,
    `bible` and `ntrex` can be downloaded."""
    alignments: Path | None = None
    """A folder of the Berkeley Aligner's output, with `training.align`, `training.en` and
    `training.<code>`. No aligner is then run. If `parallel` is given too, both must hold the same
    text."""
    vectors: Path | None = None
    """A file of word vectors that are already in the space that the languages share. Default: what
    the study's `vectors.method` gives."""
    glove: PositiveInt | None = None
    """Use GloVe 6B of this size as this language's vectors, whatever the other languages have."""
    monolingual_transformer: str | None = None
    """The transformer of this language's monolingual runs, in place of the system's."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.family) == bool(self.same_as):
            raise ValueError("give either `family` or `same_as`")
        if not (self.treebanks or self.words):
            raise ValueError("give `treebanks`, or for a language that has none, `words`")
        if self.words and (self.text or self.text_from_train):
            raise ValueError("`words` takes the place of `text` and `text_from_train`")
        if self.same_as and (self.parallel or self.alignments):
            raise ValueError(
                f"give the parallel text to '{self.same_as}'; a language with `same_as` shares "
                "that language's parallel text"
            )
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
    """How each target's unlabeled text is sampled."""

    sentences: PositiveInt = 15_000
    """The number of sentences for each target. A run ends with a warning if the text has fewer."""
    min_words: PositiveInt = 11
    """The fewest words in a sentence. A word is anything between spaces that has a letter or a
    digit."""
    held_out: PositiveInt = 500
    """The number of further sentences that only `stop_on: target_change` and `choose_student_by:
    teacher` read."""
    wikipedia: Annotated[str, Field(pattern=r"^(snapshot|\d{8})$"), BeforeValidator(str)] = (
        "snapshot"
    )
    """Which Wikipedia is downloaded: the `snapshot`, or the dump of a date such as `20261201`."""
    characters: PositiveInt = 30_000_000
    """How many characters of Wikipedia's text are read to sample from."""


class TaggerOptions(Record):
    """The UDPipe 1 models that split and tag the unlabeled text."""

    source: Literal["published", "train", "dev"] = "published"
    """`published` downloads UDPipe's UD 2.2 model for the language's first treebank. `train` or
    `dev` trains a model on that split."""
    sentences: PositiveInt | None = None
    """Train on a sample of this many sentences. Default: all."""
    tokenizer: str = "epochs=10"
    """UDPipe's options for training its tokeniser, joined by `;`."""
    tagger: str = "iterations=10"
    """UDPipe's options for training its tagger, joined by `;`."""


class FastTextOptions(Record):
    """How fastText trains word vectors."""

    english_text: OneOrMore[Path] | None = None
    """The files on which the English vectors are trained. Default: English's `text`."""
    size: PositiveInt = 100
    """The dimensions of the vectors."""
    epochs: PositiveInt = 5
    """The passes over the text."""
    min_count: PositiveInt = 2
    """A word gets a vector of its own only if it occurs this often."""


class VectorOptions(Record):
    """How all the languages get word vectors in one space."""

    method: Literal["published", "aligned", "projection", "mapped"] = "published"
    """`published` is fastText's Wikipedia vectors times published alignment matrices, and `aligned`
    is fastText's own aligned vectors. `projection` gives a word the mean of the English vectors
    that parallel text aligns it to. `mapped` trains fastText on each language and rotates the
    vectors onto the English ones."""
    english: Path | None = None
    """For `projection` and `mapped`: a file of English vectors, as GloVe text, `.vec` or `.bin`."""
    glove: PositiveInt | None = None
    """In place of `english`, the size of GloVe 6B to use: 50, 100, 200 or 300. With neither key,
    `projection` takes GloVe of 100 dimensions, as Guo and Fan do. fastText trains the English
    vectors for `mapped`, and for `projection` if any `fasttext` key is given."""
    words: PositiveInt = 200_000
    """How many words of a vector file are read."""
    fasttext: FastTextOptions = FastTextOptions()
    """The options of all vectors that the study trains."""
    aligner: Literal["berkeley", "eflomal", "hmm"] = "berkeley"
    """The word aligner: `berkeley`, which needs Java, the built-in `hmm`, or `eflomal`."""
    berkeley_jar: Path | None = None
    """The path of `berkeleyaligner.jar`, if you have it already."""
    pairs: PositiveInt | None = None
    """Use only this many of the first lines of a language's parallel text. Default: all."""

    @property
    def glove_size(self) -> int | None:
        """The size of the GloVe vectors used for English, or None if GloVe is not used.

        Guo and Fan project GloVe of 100 dimensions, so `projection` does too unless the study names
        other English vectors or sets up fastText.
        """
        names_others = self.english or "fasttext" in self.model_fields_set
        return self.glove or (100 if self.method == "projection" and not names_others else None)

    def description(self) -> str:
        """Say in a few words where the vectors come from."""
        if self.method in ("published", "aligned"):
            return f"fastText's {self.method} vectors"
        english = f"GloVe {self.glove_size}d" if self.glove_size else self.english
        english = english or "English fastText that the study trains"
        if self.method == "mapped":
            return f"trained fastText vectors, mapped onto {english}"
        return f"vectors projected from {english}"

    @model_validator(mode="after")
    def _one_english_source(self) -> Self:
        if self.english and self.glove:
            raise ValueError("give `english` or `glove`, not both")
        if (self.english or self.glove) and self.method in ("published", "aligned"):
            raise ValueError("`english` and `glove` need the method projection or mapped")
        if self.method == "mapped" and self.glove not in (None, self.fasttext.size):
            raise ValueError(f"to be mapped onto this GloVe, fasttext.size must be {self.glove}")
        return self


class RoundOverride(Record):
    """Changes to the settings of one round.

    A monolingual run counts as round 1 with its own language as the target, and a universal run as
    round 1 without a target.
    """

    system: Name | None = None
    """The system that is changed. Default: all systems."""
    target: Code | None = None
    """The target language that is changed. Default: all targets."""
    round: PositiveInt
    """The round's number. An override of a round past `rounds` waits until `rounds` is raised."""
    set: Changes
    """The settings to change. Here, `rounds` decides only whether this round is the last."""

    @model_validator(mode="after")
    def _has_teacher(self) -> Self:
        if self.round == 1 and any(key.startswith("confidence") for key in self.set):
            raise ValueError("round 1 has no teacher, so confidence starts in round 2")
        return self

    def applies(self, system: str, target: str | None) -> bool:
        return self.system in (None, system) and self.target in (None, target)


class UniversalOptions(Record):
    """The experiments of Guo and Fan, in which one parser learns several languages."""

    languages: OneOrMore[Code]
    """The languages that one parser learns together: two or more."""
    systems: OneOrMore[Name] = ("arcswift-plain", "arcswift-detector", "arcswift")
    """The systems that each give a universal parser: built-in ones, or any of the study's
    `systems`."""
    main_system: Name = "arcswift"
    """The system of the monolingual baselines, and of the experiments that the next keys vary."""
    dropouts: OneOrMore[Rate] = (0.05, 0.5)
    """The values of `dropout` that their Figure 5 compares."""
    detector_learning_rates: OneOrMore[PositiveFloat] = (0.1, 0.01, 0.001)
    """A language detector is scored for each pair of one of these learning rates and one of
    `detector_sizes`. The parsers use their system's own detector settings, whichever pair wins."""
    detector_sizes: OneOrMore[PositiveInt] = (5,)
    """The values of `detector_size` that are scored."""
    decoders_on: Code = "en"
    """The language on which the five decoders are compared."""

    @model_validator(mode="after")
    def _several_languages(self) -> Self:
        if not 1 < len(self.languages) == len(set(self.languages)):
            raise ValueError("languages: list at least two, each once")
        return self


class NamedParser(Record):
    """A parser that belongs to no table.

    It is built as `results/parsers/<name>`, in half precision and with a model card.
    """

    system: Name
    """The system to train."""
    source: Code
    """The language or pool to learn from."""
    start: str | None = None
    """What to take the first weights from: an earlier entry of `parsers`, or a model."""
    temperature: PositiveFloat = 1.0
    """The temperature that calibrates the parser's confidences. Above 1, it lowers them."""
    licence: str = ""
    """The licence that the model card states."""
    segmenter: SegmenterOptions | None = None
    """Also train a network that splits raw text into sentences and words, beside the rules."""


class Study(Record):
    """A study: its data, its systems and its languages, as one YAML file gives them.

    Paths are relative to `data_root`. Only `data_root` itself, `store`, `plugins`, `berkeley_jar`
    and a transformer's folder are relative to the working directory. Where a list is expected, a
    single value will do. An unknown or repeated key is an error, before any job starts.
    """

    name: Name = "study"
    """The name of the study's folder under `results/studies/`, which `scores.tsv` shows too. A
    config file that gives none is named after the file."""
    notice: str = ""
    """Text to print after a run, and below the table in `table1.txt`."""
    disclaimer: str = ""
    """A short warning. It starts the notice, and stands in the last column of every TSV file."""
    afterword: str = ""
    """The last lines of a run's output, and of `table1.txt`."""
    data_root: Path = Path("data")
    """The folder of local data files, which are used in place of downloads."""
    store: Path = Path("results/store")
    """The folder in which all costly results are kept."""
    tensorboard: bool = False
    """Write each member's learning curves for TensorBoard."""
    ud_release: Release = "2.2"
    """The release of Universal Dependencies. After `--config`, 2.1, 2.2, 2.10 and 2.20 need quotes
    that reach Snakemake: `ud_release='"2.20"'`."""
    languages: dict[Code, LanguageEntry]
    """Language codes, each with its treebanks and other data."""
    pools: dict[Name, Pool] = Field(default_factory=dict)
    """Named sets of source treebanks."""
    source: OneOrMore[Code] = ("en",)
    """The language or pool to learn from, or several. With several, paths read `en+fr-de`, or for
    very many `en+99_<hash>-de`."""
    targets: Several[Code] = ()
    """The languages to transfer to."""
    monolingual: Several[Code] = ()
    """The languages that get a parser from their own treebank, in one round of one member."""
    universal: UniversalOptions | None = None
    """The experiments of the second paper, Guo and Fan's."""
    tables: dict[Name, Layout] = Field(default_factory=dict)
    """Tables to build beside Tables 1 and 2, by name."""
    figures: dict[Name, Layout] = Field(default_factory=dict)
    """Figures to build, by name. They have the same keys as `tables`."""
    parsers: dict[Name, NamedParser] = Field(default_factory=dict)
    """Parsers that belong to no table, by name."""
    repeats: PositiveInt = 1
    """How often each experiment runs, with different seeds. Tables give the mean."""
    train_sentences: PositiveInt | None = None
    """Train on a random sample of this many sentences of each source. Default: all."""
    dev_sentences: PositiveInt | None = None
    """Use a random sample of this many sentences of each source's dev set. Default: all. Test sets
    are always whole."""
    data_seed: NonNegativeInt = 1
    """The seed of the samples of treebanks and text. A larger sample contains every smaller one."""
    text: TextOptions = TextOptions()
    """How the unlabeled text is sampled."""
    tagger: TaggerOptions = TaggerOptions()
    """Where the taggers of the unlabeled text come from."""
    vectors: VectorOptions = VectorOptions()
    """Where the word vectors come from."""
    downloads: DownloadOptions = Field(default_factory=DownloadOptions)
    """Whether, and from where, missing data is downloaded."""
    plugins: Several[Path] = ()
    """Python files with filters, objectives and heads of your own."""
    settings: Changes = Field(default_factory=dict)
    """Changes to the settings of all systems."""
    systems: dict[Name, Changes] = Field(
        default_factory=lambda: {name: dict[str, Any]() for name in TABLE1_SYSTEMS}
    )
    """The names of the systems to run, each with any changes to its settings. A system with a new
    name gives the `base` system that it starts from."""
    table1_systems: Several[Name] | None = None
    """The systems that Table 1 shows. Default: all of `systems`."""
    round_overrides: Several[RoundOverride] = ()
    """A list of changes to the settings of single rounds."""

    @field_validator("languages", mode="before")
    @classmethod
    def _one_norwegian(cls, languages: Any) -> Any:
        """Merge Norwegian's entries: one config file may quote `no`, and the next one not."""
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
    def caption(self) -> str:
        """The disclaimer and notice, shown beside the study's scores wherever there is room."""
        return f"{self.disclaimer} {self.notice}".strip()

    @property
    def layouts(self) -> dict[str, Layout]:
        return self.tables | self.figures

    def language_of(self, code: str) -> str:
        """The code of the language that an entry of `languages` is a treebank of."""
        return self.languages[code].same_as or code if code in self.languages else code

    @property
    def shown_systems(self) -> list[str]:
        """The names of the systems in Table 1."""
        return list(
            dict.fromkeys(self.systems if self.table1_systems is None else self.table1_systems)
        )

    def language(self, code: str) -> Language:
        """Return the language and family of an entry of `languages`."""
        code = self.language_of(code)
        return Language(code=code, family=self.languages[code].family)

    def treebanks(self, name: str) -> list[Treebank]:
        """Return the treebanks of an entry of `languages`, or of a pool."""
        if pool := self.pools.get(name):
            listed = [treebank.with_release(self.ud_release) for treebank in pool.treebanks]
            return [*chain(*map(self.treebanks, pool.languages)), *listed]
        entry, language = self.languages[name], self.language_of(name)
        own = (
            Treebank(treebank=t, language=language, release=entry.release) for t in entry.treebanks
        )
        return [treebank.with_release(self.ud_release) for treebank in own]

    def sources_in(self, name: str) -> tuple[str, ...]:
        """Split a key of a layout's `pairs` into its sources: `en+fr` stands for both."""
        is_one = name in self.languages or name in self.pools
        return (name,) if is_one else tuple(dict.fromkeys(name.split("+")))

    def plugin_keys(self) -> set[str]:
        """Return the keys of all the plugin settings in the study."""
        places = [self.settings, *self.systems.values(), *(o.set for o in self.round_overrides)]
        for layout in self.layouts.values():
            places += chain(*(layout.changes(series).values() for series in layout.experiments))
        return {key for changes in places for key in split_off_plugins(changes)[1]}

    def _check_layouts(self) -> set[str]:
        """Validate the tables and figures, and return the names of the systems that they use."""
        systems = set()
        for name, layout in self.layouts.items():
            key = f"{'tables' if name in self.tables else 'figures'}.{name}"
            if TAKEN.fullmatch(name) or (name in self.tables and name in self.figures):
                raise ValueError(f"{key}: another output has this name")
            if layout.uncertainty == "seeds" and (layout.repeats or self.repeats) < 2:
                raise ValueError(f"{key}: uncertainty over seeds needs `repeats` of 2 or more")
            for series in layout.experiments:
                system, pairs = series.system or layout.system, series.pairs or layout.pairs or {}
                require(f"{key}: system", [system], {*SYSTEMS, *self.systems, RIGHT_ARC})
                sources = chain(*map(self.sources_in, pairs))
                require(f"{key}: pairs", sources, {*self.languages, *self.pools})
                require(f"{key}: pairs", chain(*pairs.values()), self.languages)
                if not pairs and not self.targets:
                    raise ValueError(f"{key}: give it `pairs`, or the study `targets`")
                systems.add(system)
        return systems - {RIGHT_ARC}

    @model_validator(mode="after")
    def _check_names_and_settings(self) -> Self:
        require("source", self.source if self.targets else (), {*self.languages, *self.pools})
        require("table1_systems", self.table1_systems or (), {*SYSTEMS, *self.systems})
        for name, pool in self.pools.items():
            require(f"pools.{name}.languages", pool.languages, self.languages)
            if name in self.languages:
                raise ValueError(f"pools.{name}: a language has this name")
        require("targets", self.targets, self.languages)
        require("monolingual", self.monolingual, self.languages)
        for code in self.targets:
            if code in self.source:
                raise ValueError(f"targets: '{code}' is the source; list it under monolingual")
        languages = {code for code, language in self.languages.items() if not language.same_as}
        for code in self.languages.keys() - languages:
            require(f"languages.{code}.same_as", [self.language_of(code)], languages)
        in_use = {*self.shown_systems, *self._check_layouts()}
        names = {*self.systems, *in_use}
        for name, parser in self.parsers.items():
            require(f"parsers.{name}.system", [parser.system], {*SYSTEMS, *names})
            require(f"parsers.{name}.source", [parser.source], {*self.languages, *self.pools})
            if segmenter := parser.segmenter:
                key = f"parsers.{name}.segmenter.source"
                require(key, [segmenter.source], {*self.languages, *self.pools})
            if name in self.shown_systems and (self.targets or self.monolingual):
                raise ValueError(f"parsers.{name}: a system of Table 1 has this name")
            in_use.add(parser.system)
        if universal := self.universal:
            require("universal.languages", universal.languages, self.languages)
            require("universal.decoders_on", [universal.decoders_on], self.languages)
            require("universal.systems", universal.systems, {*SYSTEMS, *names})
            require("universal.main_system", [universal.main_system], {*SYSTEMS, *names})
            in_use |= {*universal.systems, universal.main_system}
        elif not (self.layouts or self.parsers) and not (
            self.shown_systems and (self.targets or self.monolingual)
        ):
            raise ValueError("nothing to run; list systems, and targets or monolingual languages")
        # A transformer can come from a preset, so fine_tune alone is no fault yet.
        System.checked({"transformer": "any"} | self.settings, "settings")
        for index, override in enumerate(self.round_overrides):
            key = f"round_overrides.{index}"
            require(f"{key}.system", filter(None, [override.system]), names | in_use)
            require(f"{key}.target", filter(None, [override.target]), self.languages)
            System.checked({"transformer": "any"} | override.set, f"{key}.set")
        for name in sorted(in_use):
            System.checked(flattened(self.layers(name)), f"systems.{name}")
        return self

    def layers(self, name: str, derived: tuple[str, ...] = ()) -> list[Layer]:
        """Return a system's layers of settings, lowest priority first.

        They are the preset's defaults, the study's `settings`, the preset's fixed values, and then
        the changes of the system and of each one derived from it, down to `name`.
        """
        changes = dict(self.systems.get(name, {}))
        base, entry = changes.pop("base", None), Layer(f"systems.{name}", changes)
        if base is None:
            if name not in SYSTEMS:
                raise InputError(
                    f"systems.{name}: not a built-in system; give it a `base`, "
                    f"or {suggest(name, SYSTEMS)}"
                )
            preset, settings = SYSTEMS[name], Layer("settings", self.settings)
            return [Layer(None, preset.defaults), settings, Layer(None, preset.fixed), entry]
        require(f"systems.{name}.base", [str(base)], {*SYSTEMS, *self.systems})
        if base in (name, *derived):
            raise InputError(f"systems.{name}.base: '{base}' would be derived from itself")
        return [*self.layers(base, (name, *derived)), entry]

    def round_layers(self, name: str, target: str | None, round_: int, swept: Sweep) -> list[Layer]:
        """Return the layers of settings for one round of one experiment, with the sweep on top."""
        overrides = [
            Layer(f"round_overrides.{index}.set", override.set)
            for index, override in enumerate(self.round_overrides)
            if override.applies(name, target) and override.round == round_
        ]
        return [*self.layers(name), *overrides, Layer(SWEEP, with_dropouts(dict(swept)))]

    def _rounds(self, name: str, target: str, swept: Sweep) -> Iterator[tuple[int, System]]:
        """Yield each round's number and settings, up to the round limit."""
        for number in count(1):
            system = self.system(name, target, number, swept)
            yield number, system
            if number >= system.rounds:
                return

    def reads_tagged_text(self, name: str, target: str, swept: Sweep = ()) -> bool:
        """Whether a system needs a UDPipe tagger for the target's unlabeled text."""
        return any(
            (number > 1 or system.reads_text_at_once) and not system.tagger_size
            for number, system in self._rounds(name, target, swept)
        )

    def unserved(self, name: str, target: str, swept: Sweep = ()) -> str | None:
        """Return why a system cannot transfer to a target that `lacks` something, or None."""
        lacks = self.languages[target].lacks
        for _, system in self._rounds(name, target, swept) if "vectors" in lacks else ():
            by_member = (change.set.get("word_vectors") for change in system.member_settings)
            if system.word_vectors or any(by_member):
                return f"{target} has no word vectors, so systems that read them are missing."
        if "tagger" in lacks and self.reads_tagged_text(name, target, swept):
            return f"{target} has no tagger, so systems that need tagged text are missing."
        return None

    def system(self, name: str, target: str | None, round_: int, swept: Sweep = ()) -> System:
        layers = self.round_layers(name, target, round_, swept)
        return System.checked(flattened(layers), f"config: round {round_} of {name}")
