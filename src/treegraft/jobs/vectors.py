"""From parallel text and English vectors to each language's vectors."""

import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from treegraft.errors import InputError
from treegraft.files import read_lines, write_lines
from treegraft.progress import report, track
from treegraft.study import recipes
from treegraft.study.recipes import ENGLISH, FOREIGN, LINKS
from treegraft.study.store import Store
from treegraft.vectors import aligners, fasttext, formats, mapping
from treegraft.vectors.links import AlignedPair, format_links, read_alignments
from treegraft.vectors.parallel import MAX_TOKENS, Tokeniser, read_in_step, tokenise_pairs
from treegraft.vectors.projection import project
from treegraft.vectors.table import Vectors


def tokenise_parallel(recipe: recipes.TokeniseParallel, store: Store, out: Path) -> None:
    paths = [(store.path(english), store.path(foreign)) for english, foreign in recipe.corpora]
    for files in paths:  # unequal files must fail even where only their start is used
        for _ in read_in_step(files):
            pass
    pairs = (pair for files in paths for pair in tokenise_pairs(*files, recipe.language))
    kept = dropped = 0
    with (out / ENGLISH).open("wb") as english, (out / FOREIGN).open("wb") as foreign:
        for pair in track(islice(pairs, recipe.pairs), "pairs tokenised"):
            kept, dropped = kept + bool(pair), dropped + (not pair)
            for file, tokens in zip((english, foreign), pair or (), strict=False):
                file.write(f"{' '.join(tokens)}\n".encode())
    if not kept:
        raise InputError(f"{paths[0][0]}: no pair has 1 to {MAX_TOKENS} tokens on both sides")
    report(f"kept {kept:,} pairs; left out {dropped:,} that are empty or over {MAX_TOKENS} tokens")


def align_words(recipe: recipes.AlignWords, store: Store, out: Path) -> None:
    for name in (ENGLISH, FOREIGN):
        shutil.copyfile(store.path(recipe.parallel, name), out / name)
    if recipe.jar:
        jar = store.path(recipe.jar)
        aligners.align_with_berkeley(out / ENGLISH, out / FOREIGN, jar, out / LINKS)
    else:
        aligners.align_with_eflomal(out / ENGLISH, out / FOREIGN, out / LINKS)
    report(f"{sum(len(pair.links) for pair in _aligned(out)):,} links")


def import_alignments(recipe: recipes.ImportAlignments, store: Store, out: Path) -> None:
    paths = [store.path(ref) for ref in (recipe.links, recipe.english, recipe.foreign)]
    write_lines(out / LINKS, (format_links(pair.links) for pair in read_alignments(*paths)))
    write_lines(out / ENGLISH, (" ".join(pair.english) for pair in read_alignments(*paths)))
    write_lines(out / FOREIGN, (" ".join(pair.foreign) for pair in read_alignments(*paths)))
    if recipe.parallel:
        for name, path in zip((ENGLISH, FOREIGN), paths[1:], strict=True):
            _check_same_text(out / name, store.path(recipe.parallel, name), path)


def _check_same_text(imported: Path, tokenised: Path, original: Path) -> None:
    if [line.lower() for line in read_lines(imported)] != list(read_lines(tokenised)):
        raise InputError(
            f"{original}: this is not the language's parallel text as tokenised in {tokenised}; "
            "remove `alignments` to align that text, or `parallel` to use these links as they are"
        )


def read_vectors(recipe: recipes.ReadVectors, store: Store, out: Path) -> None:
    vectors = formats.read_vectors(store.path(recipe.file), recipe.words)
    if recipe.matrix:
        matrix = mapping.read_matrix(store.path(recipe.matrix), vectors.size)
        vectors = vectors.transformed(lambda rows: rows @ matrix)
    _save(vectors, out)


def train_vectors(recipe: recipes.TrainVectors, store: Store, out: Path) -> None:
    text = map(Tokeniser(recipe.language), read_lines(store.path(recipe.text, recipes.TEXT)))
    _save(fasttext.train_vectors(text, recipe.size, recipe.epochs, recipe.min_count, out), out)


def map_vectors(recipe: recipes.MapVectors, store: Store, out: Path) -> None:
    own, english = (Vectors.load(store.path(ref)) for ref in (recipe.vectors, recipe.english))
    dictionary = mapping.dictionary_of(_aligned(store.path(recipe.alignments)))
    rotation = mapping.fit_rotation(own, english, dictionary)
    _save(own.transformed(lambda rows: rows @ rotation), out)


def project_vectors(recipe: recipes.ProjectVectors, store: Store, out: Path) -> None:
    english = Vectors.load(store.path(recipe.english))
    _save(project(_aligned(store.path(recipe.alignments)), english), out)


def _aligned(folder: Path) -> Iterator[AlignedPair]:
    return read_alignments(folder / LINKS, folder / ENGLISH, folder / FOREIGN)


def _save(vectors: Vectors, out: Path) -> None:
    vectors.save(out)
    report(f"{len(vectors.words):,} words have a vector of {vectors.size} dimensions")
