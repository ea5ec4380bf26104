"""`treegraft convert`: interlinear text to CoNLL-U, with glosses lent to unglossed words."""

from collections.abc import Sequence
from pathlib import Path

from treegraft.corpus.analysis import with_features
from treegraft.corpus.clitics import split_clitics
from treegraft.corpus.conllu import MISC
from treegraft.corpus.glossary import glossary_of, lend_analyses, lend_glosses
from treegraft.corpus.glosses import LENT, glosses_in
from treegraft.corpus.grammar import NO_GRAMMAR, Grammar
from treegraft.corpus.labels import doubted_labels
from treegraft.corpus.lexicon import Lexicon
from treegraft.corpus.sentence import Sentence
from treegraft.reading.analysed import read_analysed
from treegraft.reading.conllu import CONLLU
from treegraft.reading.formats import FORMATS, format_of
from treegraft.reading.glossaries import read_loans
from treegraft.reading.plain_text import TEXT
from treegraft.reading.source import ReadOptions, Source
from treegraft.support.errors import InputError
from treegraft.support.progress import report

MAX_SHOWN = 8


def convert_file(
    path: Path,
    options: ReadOptions,
    lend: bool,
    lenders: Sequence[Path],
    grammar: Grammar | None = None,
) -> list[Sentence]:
    """Read an interlinear file as sentences, with the features that its glosses give.

    Lent glosses come from the file itself and then from `lenders`. Plain text is accepted only in
    order to lend it glosses, and CoNLL-U only in order to change it.
    """
    source, lend = Source.open(path), lend or bool(lenders)
    found = format_of(source, options)
    if found is CONLLU and not (lend or grammar or options.checked):
        raise InputError(f"{source.name}: this is CoNLL-U already")
    if found is TEXT:
        is_meant = options.format or (lenders and not options.tiers)
        if not is_meant and any(map(str.strip, source.head)):
            raise InputError(
                f"{source.name}: this does not look like interlinear text; if it is, name its "
                f"--format: {', '.join(each.name for each in FORMATS if each.glossed)}"
            )
        report(f"{source.name}: read as plain text.")
    gives_features, grammar = lend or grammar, grammar or NO_GRAMMAR
    sentences = list(read_analysed(source, options, grammar))
    if lend:
        sentences = _with_loans(sentences, lenders, options.word_characters, grammar)
    _report_doubted(sentences, grammar)
    return [with_features(each, grammar) for each in sentences] if gives_features else sentences


def _report_doubted(sentences: Sequence[Sentence], grammar: Grammar) -> None:
    cells = (misc for each in sentences for misc in each.attributes(MISC) if LENT not in misc)
    if doubted := doubted_labels(cells, grammar.labels):
        shown = ", ".join(f"{label.written} ({count:,})" for label, count in doubted[:MAX_SHOWN])
        report(
            f"These glosses are read as words, and give no features: {shown}. If they are labels, "
            "write them in capitals, or define them in a --grammar."
        )


def _with_loans(
    sentences: list[Sentence], lenders: Sequence[Path], word_characters: str, grammar: Grammar
) -> list[Sentence]:
    glosses, morphemes = read_loans(lenders, word_characters, grammar, sentences)
    own, lexicon, before = glossary_of(sentences), Lexicon(morphemes), _unglossed(sentences)
    sentences = [lend_analyses(lend_glosses(each, own, glosses), lexicon) for each in sentences]
    report(f"Lent a gloss to {before - _unglossed(sentences):,} of {before:,} unglossed words.")
    return [split_clitics(each, grammar.clitics) for each in sentences]


def _unglossed(sentences: Sequence[Sentence]) -> int:
    return sum(
        not gloss and any(map(str.isalnum, form))
        for sentence in sentences
        for form, gloss in zip(sentence.forms, glosses_in(sentence), strict=True)
    )
