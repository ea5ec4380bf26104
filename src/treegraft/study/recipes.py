"""A recipe is all that determines a job's result. There is one kind for each rule."""

import hashlib
import json
from collections.abc import Callable, Iterator
from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator

from treegraft.downloads.catalogue import Remote
from treegraft.settings import DetectorSettings, FeatureSource, MemberSettings, Precision, Record


class _Ref(str):
    """A type of its own, so that a recipe's parents can be found among its fields."""


# `<rule>/<key>` is another recipe's result, `<rule>/<key>/<name>` a file in it, and `file/<hash>`
# a local file.
Ref = Annotated[str, AfterValidator(_Ref)]
FILE = "file"
KEY_LENGTH = 20
CORPUS, TEXT, TAGGER = "corpus.conllu", "text.txt", "tagger.udpipe"
LINKS, ENGLISH, FOREIGN = "training.align", "training.en", "training.foreign"


class Recipe(Record):
    rule: ClassVar[str]
    version: ClassVar[int] = 1  # raise it when the same recipe would give another result

    def ref(self) -> str:
        content = [self.rule, self.version, self.model_dump(mode="json", exclude_defaults=True)]
        digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
        return f"{self.rule}/{digest[:KEY_LENGTH]}"


def job_of(ref: str) -> str:
    """A ref without the name of a file in the result."""
    return "/".join(ref.split("/")[:2])


def refs(value: object) -> list[str]:
    """The jobs and local files that a recipe, or a part of one, names."""
    found, waiting = set(), [value]
    while waiting:
        part = waiting.pop()
        if isinstance(part, _Ref):
            found.add(job_of(part))
        elif isinstance(part, tuple):
            waiting += part
        elif isinstance(part, dict):
            waiting += part.values()
        elif isinstance(part, Record) and not isinstance(part, MemberSettings):
            waiting += vars(part).values()
    return sorted(found)


def parents(value: object) -> list[str]:
    return [ref for ref in refs(value) if not ref.startswith(f"{FILE}/")]


class Download(Recipe):
    remote: Remote


class DownloadTreebank(Download):
    rule = "download_treebank"


class DownloadWikipedia(Download):
    rule = "download_wikipedia"


class DownloadTagger(Download):
    rule = "download_tagger"


class DownloadVectors(Download):
    rule = "download_vectors"


class DownloadMatrix(Download):
    rule = "download_matrix"


class DownloadParallel(Download):
    rule = "download_parallel"


class DownloadAligner(Download):
    rule = "download_aligner"


class DownloadTransformer(Recipe):
    rule = "download_transformer"
    transformer: str


class PrepareTreebank(Recipe):
    rule = "prepare_treebank"
    files: tuple[Ref, ...]
    sentences: int | None = None
    seed: int | None = None
    skip: int = 0


class TrainTagger(Recipe):
    rule = "train_tagger"
    treebank: Ref
    tokenizer: str
    tagger: str


class ExtractWikipedia(Recipe):
    rule = "extract_wikipedia"
    file: Ref
    language: str
    characters: int


class SelectText(Recipe):
    rule = "select_text"
    files: tuple[Ref, ...]
    treebanks: tuple[Ref, ...] = ()  # whose words are text too
    min_words: int
    exclude: tuple[Ref, ...]  # treebanks
    sentences: int | None = None
    skip: int = 0
    seed: int = 0


class TagText(Recipe):
    rule = "tag_text"
    text: Ref
    tagger: Ref


class TokeniseText(Recipe):
    rule = "tokenise_text"
    text: Ref
    language: str


class TokeniseParallel(Recipe):
    rule = "tokenise_parallel"
    language: str
    corpora: tuple[tuple[Ref, Ref], ...]  # English, foreign
    pairs: int | None


class AlignWords(Recipe):
    rule = "align_words"
    parallel: Ref
    aligner: Literal["berkeley", "eflomal"]
    jar: Ref | None


class ImportAlignments(Recipe):
    rule = "import_alignments"
    links: Ref
    english: Ref
    foreign: Ref
    parallel: Ref | None  # the text that they must have been made from


class ReadVectors(Recipe):
    rule = "read_vectors"
    file: Ref
    words: int
    matrix: Ref | None


class TrainVectors(Recipe):
    rule = "train_vectors"
    text: Ref
    language: str
    size: int
    epochs: int
    min_count: int


class ProjectVectors(Recipe):
    rule = "project_vectors"
    alignments: Ref
    english: Ref


class MapVectors(Recipe):
    rule = "map_vectors"
    vectors: Ref
    alignments: Ref
    english: Ref


class EmbedCorpus(Recipe):
    rule = "embed_corpus"
    corpus: Ref
    source: FeatureSource
    download: Ref | None
    tuning: Ref | None = None
    precision: Precision = "float32"


class Data(Record):
    """A corpus, with the inputs that members need for it."""

    corpus: Ref
    vectors: Ref | None = None
    features: tuple[Ref, ...] = ()
    weight: float = 1.0
    language: str = ""  # only for a parser of several
    modelled: bool = True  # by the language-model objectives
    statistics: tuple[Ref, ...] = ()  # the features of the text that stands for its language


class Training(Recipe):
    settings: MemberSettings
    train: tuple[Data, ...]
    dev: tuple[Data, ...]
    download: Ref | None = None  # of a transformer to fine-tune


class TrainMember(Training):
    rule = "train_member"
    revision: int


class TuneTransformer(Training):
    """Trains a parser with `fine_tune`, and keeps only what changed in its transformer."""

    rule = "tune_transformer"


class TrainDetector(Recipe):
    rule = "train_detector"
    settings: DetectorSettings
    seed: int
    revision: int
    train: tuple[tuple[str, Ref], ...]  # languages and their treebanks, in order
    dev: dict[str, Ref]


class ScoreDetector(Recipe):
    rule = "score_detector"
    detector: Ref
    dev: dict[str, Ref]
    tests: dict[str, Ref]


class Team(Record):
    """The members of a round, and their weights in its ensemble."""

    members: tuple[Ref, ...]
    weights: tuple[float, ...]


class LabelText(Recipe):
    rule = "label_text"
    team: Team
    data: Data


class ScoreRound(Recipe):
    """One job for all of a round's scores, since each alone would be over in seconds."""

    rule = "score_round"
    team: Team
    source_devs: dict[str, Data]  # by language
    tests: dict[str, Data]  # by treebank, or by language for a universal parser
    detector: Ref | None = None
    unscored_tags: tuple[str, ...] = ()  # in the tests


class DecideRound(Recipe):
    """Compares two rounds: their source dev scores, or their trees of held-out target text."""

    rule = "decide_round"
    on: Literal["source_dev", "target_change"]
    threshold: float
    previous: Ref
    current: Ref


class Round(Record):
    team: Team
    confidence: float | None
    reads: tuple[Data, ...]  # data of the languages that its parser is for
    scores: Ref
    decision: Ref | None


class FinishExperiment(Recipe):
    """Lists every round up to the limit. Its parents are only those that turn out to be run."""

    rule = "finish_experiment"
    rounds: tuple[Round, ...]

    def rounds_run(self, stops: Callable[[str], bool]) -> Iterator[Round]:
        for round_ in self.rounds:
            yield round_
            if round_.decision and stops(round_.decision):
                return


RECIPES = {
    kind.rule: kind
    for kind in (*Recipe.__subclasses__(), *Download.__subclasses__(), *Training.__subclasses__())
    if kind not in (Download, Training)
}
