"""Treebanks, taggers and unlabeled text."""

from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path

from treegraft.corpus import udpipe
from treegraft.corpus.conllu import Sentence, read_conllu, read_treebank, write_conllu
from treegraft.corpus.text import fingerprints, sample, usable_sentences
from treegraft.corpus.upos import require_upos
from treegraft.corpus.words import Spelling, sentence_of, split_words
from treegraft.errors import InputError
from treegraft.files import read_lines, write_json, write_lines
from treegraft.progress import report, track
from treegraft.study import recipes
from treegraft.study.recipes import CORPUS, TAGGER, TEXT
from treegraft.study.store import Store


def prepare_treebank(recipe: recipes.PrepareTreebank, store: Store, out: Path) -> None:
    trees: Iterator[Sentence] = chain.from_iterable(
        read_treebank(store.path(file)) for file in recipe.files
    )
    trees = require_upos(trees, "a study's treebanks must have gold tags")
    chosen = sample(trees, recipe.sentences, recipe.seed or 0, recipe.skip, Sentence.text)
    if not chosen:
        raise InputError(
            f"{store.path(recipe.files[0])}: no sentence is left to train on; lower split_dev"
        )
    write_conllu(out / CORPUS, chosen)
    report(f"{len(chosen):,} sentences, {sum(map(len, chosen)):,} words")


def train_tagger(recipe: recipes.TrainTagger, store: Store, out: Path) -> None:
    sentences = read_conllu(store.path(recipe.treebank, CORPUS))
    (out / TAGGER).write_bytes(udpipe.train_tagger(sentences, recipe.tokenizer, recipe.tagger))


def extract_wikipedia(recipe: recipes.ExtractWikipedia, store: Store, out: Path) -> None:
    from treegraft.corpus.wikipedia import read_sentences

    def head() -> Iterator[str]:
        characters = 0
        for sentence in track(
            read_sentences(store.path(recipe.file), recipe.language), "sentences"
        ):
            yield sentence
            if (characters := characters + len(sentence)) >= recipe.characters:
                return

    write_lines(out / TEXT, head())


def select_text(recipe: recipes.SelectText, store: Store, out: Path) -> None:
    scored = chain.from_iterable(read_conllu(store.path(ref, CORPUS)) for ref in recipe.exclude)
    files = [store.path(file) for file in recipe.files]
    treebanks = [store.path(ref, CORPUS) for ref in recipe.treebanks]
    paths = files + treebanks
    text = chain(*map(read_lines, files), (s.words() for t in treebanks for s in read_conllu(t)))
    usable = usable_sentences(text, recipe.min_words, set(fingerprints(scored)))
    lines = sample(usable, recipe.sentences, recipe.seed, recipe.skip)
    if not lines and recipe.skip:
        raise InputError(f"{paths[0]}: no sentence is left to hold out; lower text.sentences")
    if not lines:
        raise InputError(
            f"{paths[0]}: no line is a sentence of at least {recipe.min_words} words from outside "
            "the dev and test sets; give one sentence a line, or lower text.min_words"
        )
    write_lines(out / TEXT, lines)
    write_json(out / "count.json", len(lines))
    report(f"took {len(lines):,} sentences from {paths[0]}")


def tag_text(recipe: recipes.TagText, store: Store, out: Path) -> None:
    lines = track(read_lines(store.path(recipe.text, TEXT)), "sentences tagged")
    write_conllu(out / CORPUS, udpipe.tag_lines(lines, store.path(recipe.tagger)))


def tokenise_text(recipe: recipes.TokeniseText, store: Store, out: Path) -> None:
    lines = read_lines(store.path(recipe.text, TEXT))
    words = (split_words(line, Spelling(language=recipe.language)) for line in lines)
    write_conllu(out / CORPUS, map(sentence_of, words, count(1)))
