"""Vectors from fastText itself: trained here, or read from its binary format."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import fasttext
import numpy as np

from treegraft.errors import InputError
from treegraft.files import write_lines
from treegraft.vectors.subwords import Subwords
from treegraft.vectors.table import Matrix, Vectors

BUCKETS = 2_000_000  # fastText's own number
# On one thread fastText 0.9.3 initialises only a tenth of its matrix. The rest is sure to be zeros
# only if it is too large to be carved from reused memory.
MIN_MATRIX = 2**24


def train_vectors(
    sentences: Iterable[Sequence[str]], size: int, epochs: int, min_count: int, scratch: Path
) -> Vectors:
    """Skip-gram with subwords, on one thread so that it repeats exactly."""
    with TemporaryDirectory(dir=scratch) as name:
        text = Path(name, "text")
        write_lines(text, map(" ".join, sentences))
        try:
            model = fasttext.train_unsupervised(
                str(text),
                model="skipgram",
                dim=size,
                epoch=epochs,
                minCount=min_count,
                bucket=max(BUCKETS, MIN_MATRIX // size),
                thread=1,
                verbose=0,
            )
        except (ValueError, RuntimeError) as error:
            raise InputError(f"fastText could not train on this text: {error}") from None
    vectors = _vectors_of(model, None)
    # Skip-gram vectors share a direction, and on little text it drowns out their differences.
    mean = vectors.matrix.mean(axis=0)
    return vectors.transformed(lambda rows: rows - mean)


def read_binary(path: Path, limit: int | None = None) -> Vectors:
    """The first `limit` words of a `.bin` model, with their subwords."""
    if not _is_whole(path):
        raise InputError(f"{path}: not a whole, uncompressed and unquantised fastText .bin model")
    return _vectors_of(fasttext.load_model(str(path)), limit)


def _is_whole(path: Path) -> bool:
    """fastText reads on for ever in a cut file, so look for the shape of its last matrix."""
    header = np.fromfile(path, "<i4", 19)
    if len(header) < 19 or header[0] != 793712314:
        return False
    size, words, labels = int(header[2]), int(header[17]), int(header[18])
    outputs = labels or words
    offset = path.stat().st_size - 4 * outputs * size - 16
    return offset > 0 and np.fromfile(path, "<i8", 2, offset=offset).tolist() == [outputs, size]


def _vectors_of(model: Any, limit: int | None) -> Vectors:
    known = model.get_words(on_unicode_error="replace")
    words = [word for word in known if word != fasttext.EOS][:limit]
    if not words:
        raise InputError("fastText found no words; give more text, or lower min_count")
    matrix: Matrix = np.array([model.get_word_vector(word) for word in words])
    used = np.unique(np.concatenate([model.get_subwords(word, "replace")[1] for word in words]))
    used = used[used >= len(known)].astype(np.int64)  # lower rows are whole words
    if not len(used):
        return Vectors(words, matrix)
    options = model.f.getArgs()
    rows = np.asarray(model.f.getInputMatrix())[used].astype(np.float16)
    subwords = Subwords(options.minn, options.maxn, options.bucket, used - len(known), rows)
    return Vectors(words, matrix, subwords=subwords)
