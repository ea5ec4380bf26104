"""A frozen transformer's features of a corpus."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from treegraft.corpus.sentence import Sentence
from treegraft.jobs.treebanks import sentences_of, size_of
from treegraft.settings import FeatureSource, Precision
from treegraft.store.recipe import Cost, Recipe, Ref
from treegraft.store.runner import Job
from treegraft.store.store import Store
from treegraft.support.errors import InputError
from treegraft.support.files import write_json

if TYPE_CHECKING:
    from treegraft.model.nn.transformer.words import Weights

FEATURES, STATISTICS, WORDS = "features.npy", "statistics.npy", "words.json"
CHANGED = "changed.safetensors"
SUBWORDS = 1.7  # of a word, in a language that the transformer knows
LAYER_WEIGHTS = 12e6  # of a base model's layer, times `SUBWORDS`
FEATURE_SIZE, LAYER_MB = 768, 28  # of a base model
LOADING = 12  # seconds, for torch and a transformer


@dataclass(frozen=True)
class TransformerCost(Cost):
    """The cost of a job that may run a transformer, whose speed depends on its precision."""

    in_transformer: float = 0  # the part of `flop`
    precision: Precision = "float32"


class WordDigest:
    """A hash of a corpus's word forms, to check that stored features belong to that corpus."""

    def __init__(self) -> None:
        self._hash, self.rows = hashlib.sha256(), 0

    def of(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Yield the sentences unchanged, adding each to the hash."""
        for sentence in sentences:
            self._hash.update("\t".join([*sentence.forms, "\n"]).encode())
            self.rows += len(sentence) + 1
            yield sentence

    def __str__(self) -> str:
        return self._hash.hexdigest()


def precision_in(job: Job, setting: Precision) -> str:
    """Resolve a precision setting for this job's device.

    The first job to meet `auto` settles it for the store, so that no store mixes precisions.
    """
    from treegraft.model.nn.device import choose_device
    from treegraft.model.nn.precision import choose_precision

    best = choose_precision(setting, choose_device(job.runner.device))
    if setting != "auto":
        return best
    settled = job.store.update_note("precision", lambda old: old or best)
    if (settled, best) == ("bfloat16", "float32"):
        raise InputError(
            f"{job.store.root}: this store's results with the precision `auto` were computed in "
            "bfloat16, which this machine lacks; set precision and transformer_precision to "
            "float32, or use another store"
        )
    return settled


class EmbedCorpus(Recipe):
    rule, activity, version = "embed_corpus", "Computing features", 2
    corpus: Ref
    source: FeatureSource
    download: Ref | None
    tuning: Ref | None = None
    precision: Precision = "float32"
    revision: int = 1

    @property
    def encoder(self) -> str:
        """A key that identifies the transformer that this job loads, with its tuning."""
        return f"{self.source.model_dump_json()} {self.tuning}"

    def changed_weights(self, store: Store) -> "Weights":
        from safetensors.torch import load_file

        return load_file(store.path(self.tuning, CHANGED)) if self.tuning else {}

    def run(self, job: Job) -> None:
        import numpy as np

        from treegraft.model.nn.corpus import Corpus, statistics_of
        from treegraft.model.nn.device import choose_device
        from treegraft.model.nn.precision import autocast
        from treegraft.model.nn.transformer.words import Transformer

        digest, device = WordDigest(), choose_device(job.runner.device)
        corpus = Corpus.of(digest.of(sentences_of(job.store, self.corpus)))
        precision = precision_in(job, self.precision)
        if self.encoder not in job.shared:
            job.shared[self.encoder] = Transformer(self.source, self.changed_weights(job.store))
        transformer = job.shared[self.encoder]
        shape = len(corpus.heads), transformer.size
        # Written, not mapped: on a full disk that gives an error, where a mapping would crash.
        with (path := job.out / FEATURES).open("wb") as file, autocast(precision, device):
            header = {"descr": np.dtype(np.float16).str, "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(file, header)
            for part in transformer.to(device).eval().embed_in_parts(corpus):
                file.write(part.tobytes())
        np.save(job.out / STATISTICS, statistics_of(np.load(path, "r"), corpus.starts))
        write_json(job.out / WORDS, str(digest))

    def cost(self, store: Store) -> Cost:
        words = size_of(store, self.corpus).words
        flop = 2 * max(self.source.layers) * LAYER_WEIGHTS * words
        memory, disk = 4000 + words / 1e4, 2e-6 * FEATURE_SIZE * words
        return TransformerCost(memory, 15, flop, LOADING, disk, flop, self.precision)
