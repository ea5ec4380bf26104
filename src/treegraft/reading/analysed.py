"""Reading a text by its user's grammar."""

from dataclasses import replace
from pathlib import Path

from treegraft.corpus.analysis import analysed, with_features
from treegraft.corpus.grammar import Grammar, Meaning
from treegraft.reading.formats import Text, read
from treegraft.reading.source import ReadOptions, Source
from treegraft.support.progress import report


def read_analysed(file: Path | Source, options: ReadOptions, grammar: Grammar) -> Text:
    """Read a file with the grammar's clitics split, and with the tags that it states.

    In interlinear text these replace our own reading of a word class, but not `options.tags`, and
    the glosses give their features.
    """
    text = read(file, options)
    classes = {name: each for name, each in grammar.classes.items() if name not in options.tags}
    grammar, is_interlinear = grammar.model_copy(update={"classes": classes}), text.format.glossed
    if is_interlinear and classes:
        tags = ", ".join(f"{name}={Meaning.of(each).upos}" for name, each in classes.items())
        report(f"By the grammar file, these word classes get these UPOS tags instead: {tags}")
    sentences = (analysed(each, grammar, is_interlinear) for each in text)
    if is_interlinear:
        sentences = (with_features(each, grammar) for each in sentences)
    return replace(text, sentences=sentences)
