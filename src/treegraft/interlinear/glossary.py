"""Glosses by form, which are lent to the words that have none."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from treegraft.corpus.conllu import MISC, MISSING, Sentence
from treegraft.corpus.text import clean
from treegraft.interlinear.sentences import with_attributes
from treegraft.interlinear.tokens import is_punctuation

LENT = "GlossLent"


def glosses_in(sentence: Sentence, lent: bool = True) -> Iterator[str]:
    """Each word's gloss, or an empty string."""
    for cell in sentence.column(MISC):
        misc = dict(part.partition("=")[::2] for part in cell.split("|"))
        found = (
            misc.get(name, MISSING) for name in ("Gloss", "MGloss") if lent or LENT not in misc
        )
        yield next((gloss for gloss in found if gloss not in ("", MISSING)), "")


def glossary_of(sentences: Iterable[Sentence]) -> dict[str, str]:
    """The commonest gloss of each form. One that was lent does not count."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for form, gloss in zip(sentence.forms, glosses_in(sentence, lent=False), strict=True):
            if gloss:
                counts[clean(form)][gloss] += 1
    return {form: glosses.most_common(1)[0][0] for form, glosses in counts.items()}


def lend_glosses(sentence: Sentence, *glossaries: Mapping[str, str]) -> Sentence:
    """From the first glossary that has the form: as it is, or else in another case."""

    def misc(form: str, cell: str, own: str) -> str:
        if own or is_punctuation(form):
            return cell
        spellings = (form := clean(form)), form.lower(), form.capitalize()
        for gloss in (found[s] for found in glossaries for s in spellings if s in found):
            kept = [part for part in cell.split("|") if part.partition("=")[0] != "Gloss"]
            return with_attributes("|".join(kept) or MISSING, {"Gloss": gloss, LENT: "Yes"})
        return cell

    cells = map(misc, sentence.forms, sentence.column(MISC), glosses_in(sentence))
    return sentence.with_columns({MISC: list(cells)})
