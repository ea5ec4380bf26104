"""The user's files, read and checked before any work starts."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Self

from treegraft.alignment.translations import Translations, learn_from
from treegraft.alignment.trees import sentence_of
from treegraft.corpus.glossary import glossary_of, lend_analyses, lend_glosses
from treegraft.corpus.glosses import without_glosses
from treegraft.corpus.grammar import NO_GRAMMAR, Grammar, read_grammar
from treegraft.corpus.guesses import checked_only
from treegraft.corpus.judgements import without_starred
from treegraft.corpus.lexicon import Lexicon, Morpheme
from treegraft.corpus.proofreading import one_tree_each, warn_of_typos
from treegraft.corpus.sampling import sample
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.text import fingerprint
from treegraft.corpus.upos import require_upos
from treegraft.model.components.base import Component, segmenter_for
from treegraft.model.components.grammar import SketchGrammar
from treegraft.model.components.registry import learn_components
from treegraft.reading.analysed import read_analysed
from treegraft.reading.glossaries import read_loans
from treegraft.reading.plain_text import TEXT
from treegraft.reading.source import ReadOptions
from treegraft.reading.treebanks import read_half_done, read_treebank
from treegraft.segmentation.layout import Layout
from treegraft.segmentation.words import Spelling
from treegraft.support.errors import InputError
from treegraft.support.files import base_name, display_name
from treegraft.support.progress import report

MAX_SENTENCES = 50_000  # drawn from the text
MAX_CUT = 5000  # sentences of a file for the neural segmenter, which takes half a minute for them
STAND_INS = 100  # sentences of the translations, which show the language if there is no text
MAX_LEARNT_WORDS = 100  # a longer one is a list, or several sentences


@dataclass(frozen=True)
class Inputs:
    spelling: Spelling
    names: dict[str, list[str]]  # of the files, by their role
    text: list[Sentence]
    too_long: int  # the number of sentences left out of `text`
    sources: list[list[Sentence]]
    also: list[list[Sentence]]
    annotated: list[Sentence]
    licences: dict[str, str]  # of the files that `also` is from, where their folder states one
    components: Sequence[Component] = ()  # of the new model, which tokenised the text too
    glossary: dict[str, str] = field(default_factory=dict)
    translations: Translations | None = None
    morphemes: Sequence[Morpheme] = ()
    grammar: Grammar = NO_GRAMMAR

    @classmethod
    def read(
        cls,
        texts: Sequence[Path],
        sources: Sequence[Path],
        also: Sequence[Path],
        annotated: Sequence[Path],
        spelling: Spelling,
        layout: Layout,
        segmenter: Sequence[Component] = (),
        wanted: int = 0,
        checked: bool = False,
        translated: bool = False,
        grammar_file: Path | None = None,
    ) -> Self:
        """Read and check the user's files, and tokenise and sample the text.

        `wanted` is the number of sentences to learn from, if the user has set one. If translations
        are to follow, which `translated` says, there need be no text and no trees.
        """
        if not (texts or annotated or translated):
            raise InputError("give a text, or trees as --annotated, or translations as --parallel")
        grammar = read_grammar(grammar_file) if grammar_file else NO_GRAMMAR
        by_file = [read_half_done(path, checked) for path in annotated]
        for trees in by_file:
            warn_of_typos(trees)
        trees = one_tree_each(tree for trees in by_file for tree in trees)
        given = [*segmenter, SketchGrammar(grammar)] if grammar_file else segmenter
        components = learn_components(trees, spelling, given, few_trees=True)
        options = ReadOptions(
            word_characters=spelling.word_characters,
            segmenter=segmenter_for(spelling, components),
            layout=layout,
            to_learn=True,
            named=False,
        )
        too_long = 0

        def usable() -> Iterator[Sentence]:
            nonlocal too_long
            for path in texts:
                text = read_analysed(path, options, grammar)
                sentences: Iterator[Sentence] = map(checked_only, text)
                if segmenter and text.format is TEXT:
                    sentences = _first(max(MAX_CUT, wanted), sentences, path)
                for s in sentences:
                    if len(s) > MAX_LEARNT_WORDS:
                        too_long += 1
                    elif fingerprint(s.spaced_forms()):
                        yield s

        drawn = sample(usable(), MAX_SENTENCES, seed=0, key=Sentence.spaced_forms)
        drawn = drawn if texts else [tree.words_only() for tree in trees]
        if not drawn and (texts or not translated):
            raise InputError(
                f"{', '.join(map(display_name, texts))}: found no sentence of 1 to "
                f"{MAX_LEARNT_WORDS} words; if the text has no full stops, put one on each line"
            )
        roles = {"text": texts, "source": sources, "also": also, "annotated": annotated}
        return cls(
            spelling=spelling,
            names={role: [*map(base_name, paths)] for role, paths in roles.items()},
            text=list({sentence.spaced_forms(): sentence for sentence in drawn}.values()),
            too_long=too_long,
            sources=[_trees(path, checked) for path in sources],
            also=[_trees(path, checked) for path in also],
            licences={base_name(p): found for p in also if (found := _licence(p.parent))},
            annotated=trees,
            components=components,
            grammar=grammar,
        )

    def with_glosses(self, lenders: Sequence[Path]) -> Self:
        """Return a copy with missing glosses filled from other sentences, or else `lenders`."""
        own = [*self.annotated, *self.text]
        loans = read_loans(lenders, self.spelling.word_characters, self.grammar, own)
        glossary, lexicon = loans.glosses | glossary_of(own), Lexicon(loans.morphemes)
        if not glossary:
            return self
        lent = self._with_each(lambda each: lend_analyses(lend_glosses(each, glossary), lexicon))
        names = self.names | {"glosses": [*map(base_name, lenders)]}
        return replace(lent, glossary=glossary, morphemes=loans.morphemes, names=names)

    def with_translations(self, files: Sequence[Sequence[Path]]) -> Self:
        """Return a copy in which a lexicon from these translations glosses all other words."""
        text = self.text if self.names["text"] else []
        found = learn_from(files, self.spelling, self.components, text, self.annotated)
        shown = [sentence_of(pair.foreign) for pair in found.pairs[:STAND_INS]]
        return replace(
            self,
            text=self.text or shown,
            names=self.names | {"translations": [base_name(p) for each in files for p in each]},
            components=[*self.components, found.lexicon],
            translations=found,
        )._with_each(found.lexicon.prepare)

    def without_glosses(self) -> Self:
        return self._with_each(without_glosses)

    def _with_each(self, change: Callable[[Sentence], Sentence]) -> Self:
        text, annotated = (list(map(change, each)) for each in (self.text, self.annotated))
        return replace(self, text=text, annotated=annotated)


def _first(number: int, sentences: Iterator[Sentence], path: Path) -> Iterator[Sentence]:
    yield from islice(sentences, number)
    if next(sentences, None):
        report(f"{display_name(path)}: its first {number:,} sentences are enough.")


def _trees(path: Path, checked: bool) -> list[Sentence]:
    given = without_starred(read_treebank(path, checked))
    trees = list(require_upos(given, "trees to learn from need their tags"))
    warn_of_typos(trees)
    return trees


def _licence(folder: Path) -> str | None:
    """Read a treebank's licence as UD states it: in a line of its README, or in LICENSE.txt."""
    patterns = {
        "README*": r"(?im)^Licen[cs]e:(.+)",
        "LICEN[CS]E*": r"(?s)(\S.{,300}?)(?:\n\s*\n|$)",
    }
    for name, pattern in patterns.items():
        for path in filter(Path.is_file, sorted(folder.glob(name))):
            if found := re.search(pattern, path.read_text("utf-8-sig", errors="replace")):
                return " ".join(found[1].split())
    return None
