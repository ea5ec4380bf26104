"""What word lists and glossed texts can lend: glosses of whole words, and morphemes."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from treegraft.corpus.analysis import meaning_of_class
from treegraft.corpus.conllu import MISSING
from treegraft.corpus.glossary import glossary_of
from treegraft.corpus.grammar import NO_GRAMMAR, Grammar
from treegraft.corpus.lexicon import Morpheme
from treegraft.corpus.sentence import Sentence
from treegraft.reading.formats import format_of, read
from treegraft.reading.interlinear.tags import TagMap
from treegraft.reading.source import ReadOptions, Source
from treegraft.reading.word_lists import WORD_LIST, read_entries
from treegraft.support.progress import report

# The names that FLEx spells out in a lexicon, and abbreviates in a text.
SPELT_OUT = {
    **dict.fromkeys(["transitive verb", "intransitive verb", "ditransitive verb"], "VERB"),
    **{"proper noun": "PROPN", "personal pronoun": "PRON", "cardinal numeral": "NUM"},
    **{"coordinating connective": "CCONJ", "subordinating connective": "SCONJ"},
}


class Loans(NamedTuple):
    glosses: dict[str, str]  # by whole form
    morphemes: list[Morpheme]  # none if the word lists have neither affixes nor word classes


def read_loans(
    paths: Sequence[Path],
    word_characters: str = "",
    grammar: Grammar = NO_GRAMMAR,
    text: Iterable[Sentence] = (),
) -> Loans:
    """Read word lists, interlinear texts or CoNLL-U. A form's first file and first sense count.

    The `text` that is to be glossed shows whether the columns of a word list are swapped.
    """
    words = {form for sentence in text for form in sentence.forms}
    glosses, morphemes = dict[str, str](), list[Morpheme]()
    options = ReadOptions(otherwise=WORD_LIST.name, word_characters=word_characters)
    for source in map(Source.open, paths):
        own = list[Morpheme]()
        if format_of(source, options) is WORD_LIST:
            entries = read_entries(source.lines(), source.name, words)
            tags = {tag: _upos_of(tag, grammar) for tag in {entry.tag for entry in entries}}
            own = [Morpheme(each.form, each.gloss, each.kind, tags[each.tag]) for each in entries]
            found = {each.form: each.gloss for each in reversed(own) if each.kind == "stem"}
        else:
            found = glossary_of(read(source, options))
        bound = len({each.form for each in own if each.kind != "stem"})
        affixes = f" Affixes and clitics: {bound:,}." if bound else ""
        report(f"{source.name}: forms with a gloss: {len(found):,}.{affixes}")
        glosses, morphemes = found | glosses, morphemes + own
    says_more = any(each.kind != "stem" or each.upos != MISSING for each in morphemes)
    return Loans(glosses, morphemes if says_more else [])


def _upos_of(tag: str, grammar: Grammar) -> str:
    if meaning := meaning_of_class(tag, grammar):
        return meaning.upos or MISSING
    return SPELT_OUT.get(tag.lower()) or TagMap({})(tag)


def read_glossary(path: Path, word_characters: str = "") -> dict[str, str]:
    """Read a mapping of form to gloss from a word list, interlinear text or CoNLL-U."""
    return read_loans([path], word_characters).glosses
