"""The words, spellings, tags, relations and languages that a member was trained on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Self
from unicodedata import category

from treegraft.corpus.conllu import MISSING, universal_relation
from treegraft.model.corpus import Column, Corpus
from treegraft.settings import ModelSettings, Record

UNKNOWN = 0  # among all but the relations; the known ones count from 1
ROOT_RELATION = "root"  # always relation 0
OTHER_RELATION = "dep"
PREFIXES, SUFFIXES = (1, 2, 3), (1, 2, 3, 4)  # their lengths


class Vocabularies(Record):
    words: tuple[str, ...]
    characters: tuple[str, ...]
    tags: tuple[str, ...]
    relations: tuple[str, ...]
    languages: tuple[str, ...] = ()
    affixes: tuple[str, ...] = ()

    @classmethod
    def of(cls, corpora: Sequence[Corpus], settings: ModelSettings) -> Self:
        forms = count_values(corpus.forms for corpus in corpora)
        tags = count_values(corpus.tags for corpus in corpora)
        characters, affixes = Counter[str](), Counter[str]()
        for form, count in forms.items():
            for character in form:
                characters[character] += count
            for affix in affixes_of(form) if settings.affix_size else ():
                affixes[affix] += count
        relations = {OTHER_RELATION}  # so that there is a label for words other than the root
        for corpus in corpora:
            used = set(corpus.relations.ids[corpus.heads != 0].tolist())
            relations.update(label_of(corpus.relations.values[i], settings) for i in used)
        return cls(
            words=by_frequency(forms) if settings.word_size else (),
            characters=by_frequency(characters, at_least=2),  # the rest teach the unknown one
            tags=tuple(tag for tag in by_frequency(tags) if tag != MISSING),
            relations=(ROOT_RELATION, *sorted(relations - {ROOT_RELATION, MISSING})),
            languages=tuple(dict.fromkeys(c.language for c in corpora if c.language)),
            affixes=by_frequency(affixes, at_least=2),
        )


def affixes_of(form: str) -> list[str]:
    """Equally many for every form. The whole word and its shape count among them."""
    word = form.casefold()
    shape = "".join(kind for kind, _ in groupby(map(category, form)))
    ends = [f"<{word[:n]}" for n in PREFIXES] + [f">{word[-n:]}" for n in SUFFIXES]
    return [f"={word}", f"#{shape}", *ends]


def label_of(relation: str, settings: ModelSettings) -> str:
    return relation if settings.subtypes else universal_relation(relation)


def count_values(columns: Iterable[Column]) -> Counter[str]:
    total = Counter[str]()
    for column in columns:
        total.update(column.counts())
    return total


def by_frequency(counts: Counter[str], at_least: int = 1) -> tuple[str, ...]:
    return tuple(value for value, count in counts.most_common() if count >= at_least)


def numbered(values: Sequence[str], start: int = 1) -> dict[str, int]:
    return {value: number for number, value in enumerate(values, start)}
