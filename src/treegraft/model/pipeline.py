"""The pipeline that is saved, loaded and used to parse: a segmenter and an annotator."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import conllu
from conllu import TokenList

from treegraft.corpus.grammar import NO_GRAMMAR, Grammar, read_grammar
from treegraft.corpus.guesses import to_parse_again
from treegraft.corpus.lemma_rules import with_dotless_lemmas
from treegraft.corpus.lexicon import Lexicon, Morpheme
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.token_lists import (
    SentenceLike,
    to_sentence,
    to_token_list,
    with_annotations_of,
)
from treegraft.model.annotator import Annotator, Watch
from treegraft.model.components.base import Component, segmenter_for
from treegraft.model.components.glossary import Glossary
from treegraft.model.components.grammar import SketchGrammar
from treegraft.model.components.morphemes import Morphemes
from treegraft.model.components.registry import in_order
from treegraft.model.familiarity import GLOSSED, Coverage, expectation, is_glossed
from treegraft.model.nn.corpus import readable
from treegraft.model.nn.lanes import in_lanes
from treegraft.reading.analysed import read_analysed
from treegraft.reading.formats import Text, read
from treegraft.reading.glossaries import read_loans
from treegraft.reading.plain_text import TEXT
from treegraft.reading.source import ReadOptions, Source
from treegraft.segmentation.layout import layout_named
from treegraft.segmentation.words import Spelling
from treegraft.support.errors import InputError
from treegraft.support.memory import keep_heap_small
from treegraft.support.progress import report

JUDGED_SENTENCES = 300
Kind = TypeVar("Kind", bound=Component)


@dataclass
class Pipeline:
    """The parser that `treegraft.load` returns. `parse` and `parse_text` are its public API."""

    annotator: Annotator
    spelling: Spelling = field(default_factory=Spelling)
    components: Sequence[Component] = ()
    temperature: float = 1.0  # of its confidences
    pool: Coverage | None = None  # if it is meant for any language

    def __post_init__(self) -> None:
        self.components = in_order(self.components)

    def parse(
        self,
        sentences: Iterable[SentenceLike],
        *,
        language: str | None = None,
        confidence: bool = False,
    ) -> list[TokenList]:
        """Return copies of `sentences` with `head`, `deprel` and, if the model tags, `upos` set.

        A sentence is a `conllu.TokenList`, a list of `(word, UPOS)` pairs or, for a model that
        tags or needs no UPOS, a list of words. `language` overrides the model's language detector.
        `confidence` adds `ArcConf` and `LabelConf` to `misc`, and `confidence` to the metadata.
        """
        given = [to_token_list(sentence, number) for number, sentence in enumerate(sentences, 1)]
        converted = (to_sentence(tokens, number) for number, tokens in enumerate(given, 1))
        keep = self.has_confidences  # only such a parser can keep a person's corrections
        parsed = self.annotate(map(to_parse_again, converted), language, confidence, keep)
        return [with_annotations_of(*pair) for pair in zip(parsed, given, strict=True)]

    def parse_text(
        self,
        text: str,
        *,
        language: str | None = None,
        lines: str = "auto",
        word_chars: str = "",
        offsets: bool = False,
        confidence: bool = False,
    ) -> list[TokenList]:
        """Split plain text into sentences and words, and parse them.

        The options are those of `treegraft parse --text`. With `offsets`, a token's `misc` has
        `TokenRange`, such as "4:8" for `text[4:8]`.
        """
        if not isinstance(text, str):
            raise InputError("parse_text() takes one string; for lists of words, use parse()")
        options = self.read_options(language, word_chars, layout=layout_named(lines))
        sentences = read(Source.of(text), replace(options, format=TEXT.name, offsets=offsets))
        return [conllu.parse(s.conllu())[0] for s in self.annotate(sentences, language, confidence)]

    def annotate(
        self,
        sentences: Iterable[Sentence],
        language: str | None = None,
        confidence: bool = False,
        keep: bool = False,
        watch: Watch | None = None,
    ) -> Iterator[Sentence]:
        """Yield the sentences with their predicted cells. `Annotator.annotate` has the options."""
        written_in = language or self.spelling.language
        if language and not self.annotator.detector and self._is_for(language):
            language = None  # the language changes no tree
        temperature = self.temperature if confidence else None
        components = self.components
        if self.annotator.reads_glosses:  # the Leipzig labels count without a grammar too
            components = in_order([SketchGrammar(), *components])
        parsed = self.annotator.annotate(
            sentences, None, language, temperature, keep, watch, components
        )
        return (with_dotless_lemmas(sentence, written_in) for sentence in parsed)

    def _is_for(self, language: str) -> bool:
        """Whether this model is for any language, or for this one under any of its codes."""
        own = self.spelling.language
        if self.pool or language == own:
            return True
        from treegraft.catalogue.codes import standard_code  # slow to load

        return own is not None and standard_code(language) == standard_code(own)

    def by_chunk(self, sentences: Iterable[Sentence], **options: Any) -> Iterator[list[Sentence]]:
        """Annotate sentences in chunks, for a command that has the machine's cores to itself."""
        is_slow = self.annotator.ensemble.is_slow

        def parsed(chunk: list[Sentence]) -> list[Sentence]:
            if is_slow:
                keep_heap_small()
            return list(self.annotate(chunk, **options))

        return (in_lanes if is_slow else map)(parsed, self.annotator.in_chunks(sentences))

    def _own(self, kind: type[Kind]) -> Kind | None:
        return next((each for each in self.components if isinstance(each, kind)), None)

    @property
    def grammar(self) -> Grammar:
        own = self._own(SketchGrammar)
        return own.grammar if own else NO_GRAMMAR

    def with_grammar(self, path: Path | None) -> "Pipeline":
        """Return a copy that obeys this grammar file, if there is one, in place of its own.

        Call this before `with_lenders`, which reads a lexicon's word classes by the grammar.
        """
        if path is None:
            return self
        grammar = read_grammar(path)
        if grammar.linkers and not self.has_confidences:
            report(
                "warning: the grammar's `linkers` have no effect, since they need a graph-based "
                "parser such as `world`"
            )
        return replace(self, components=[*self.components, SketchGrammar(grammar)])

    def with_glosses(
        self, glosses: Mapping[str, str], morphemes: Sequence[Morpheme] = ()
    ) -> "Pipeline":
        """Return a copy that reads unglossed words with these, before any that it has."""
        if not self.annotator.reads_glosses:
            return self
        components = list(self.components)
        if glosses:
            glossary = self._own(Glossary) or Glossary({})
            components.append(Glossary({**glossary.glosses, **glosses}))
        if morphemes:
            known = self._own(Morphemes) or Morphemes(Lexicon())
            components.append(Morphemes(Lexicon([*morphemes, *known.lexicon.morphemes])))
        return replace(self, components=components)

    def with_lenders(self, lenders: Sequence[Path]) -> "Pipeline":
        """Return a copy that takes missing glosses from these word lists or glossed texts."""
        if not self.annotator.reads_glosses:
            if lenders:
                report("warning: this parser reads no glosses, so --lend-from changes nothing")
            return self
        return self.with_glosses(*read_loans(lenders, self.spelling.word_characters, self.grammar))

    def announced(self, sentences: Iterable[Sentence], language: str | None) -> Iterator[Sentence]:
        """Yield the sentences unchanged, after reporting what accuracy to expect for them.

        Only a model that is meant for any language reports this.
        """
        rest, transformer = map(readable, sentences), self.annotator.transformer
        if self.pool and transformer:
            first = list(islice(rest, JUDGED_SENTENCES))
            if first and self.annotator.reads_glosses and is_glossed(first):
                report(GLOSSED)
            elif first:
                report(expectation(language, self.pool, first, transformer.tokeniser))
            yield from first
        yield from rest

    @property
    def has_confidences(self) -> bool:
        return self.annotator.ensemble.members[0].settings.decoder == "graph"

    def read(self, file: Path, options: ReadOptions) -> Text:
        """Read a file with the clitics and tags of this model's grammar."""
        return read_analysed(file, options, self.grammar)

    def read_options(
        self, language: str | None = None, word_characters: str = "", **options: Any
    ) -> ReadOptions:
        """Return the options with which `read` cuts text as this model expects it."""
        spelling = Spelling(
            language=language or self.spelling.language,
            word_characters=self.spelling.word_characters + word_characters,
        )
        segmenter = segmenter_for(spelling, self.components)
        return ReadOptions(word_characters=spelling.word_characters, segmenter=segmenter, **options)
