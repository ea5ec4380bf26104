"""Training word vectors with fastText."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import fasttext
import numpy as np

from treegraft.errors import InputError
from treegraft.files import write_lines
from treegraft.vectors.table import Vectors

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
            raise InputError(f"fastText could not train on the English text: {error}") from None
    words = [word for word in model.words if word != fasttext.EOS]
    matrix = np.array([model.get_word_vector(word) for word in words]).reshape(len(words), size)
    # Skip-gram vectors share a direction, and on little text it drowns out their differences.
    return Vectors(words, matrix - matrix.mean(axis=0))
