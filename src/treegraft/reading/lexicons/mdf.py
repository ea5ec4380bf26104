"""A Toolbox lexicon, with the markers of the Multi-Dictionary Formatter."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from treegraft.reading.interlinear.toolbox import Field, fields_of
from treegraft.reading.lexicons.entries import Entry, Sense, entries_of, short_definitions

HEADWORDS, SPELLINGS = ("lx", "se"), ("a", "va", "lc")
GLOSSES, DEFINITIONS = ("ge", "gl", "g", "gn", "gr"), ("de", "dn", "d")  # the best first
TAG, MAIN_ENTRY, HOMOGRAPH = "ps", "mn", "hm"
ENGLISH = "en", "eng"


def is_mdf(lines: Sequence[str]) -> bool:
    """Whether the lines are a Toolbox lexicon, as opposed to a text."""
    markers = {field.marker for field in fields_of(lines)}
    return "lx" in markers and not markers & {"tx", "t", "mb"}


def read_mdf(lines: Sequence[str], file: str) -> Iterator[Entry]:
    """Yield the entries of headwords, and then those of their other spellings."""
    records: list[list[Field]] = []
    for field in _in_one_language(fields_of(lines)):
        if field.marker in HEADWORDS:
            records.append([])
        if records:
            records[-1].append(field._replace(value=field.value.strip()))
    by_headword = {record[0].value: record for record in reversed(records)}
    by_headword |= {r[0].value + number: r for r in records if (number := _first(r, HOMOGRAPH))}
    for markers in HEADWORDS, SPELLINGS:
        for record in records:
            main = record
            if not _senses(record):
                main = by_headword.get(_first(record, MAIN_ENTRY), record)
            for form in (field.value for field in record if field.marker in markers):
                for sense in _senses(main):
                    yield from entries_of(form, sense, main[0].value)


def _in_one_language(fields: Sequence[Field]) -> Iterator[Field]:
    """Yield the fields, without the writing system that FLEx adds to markers, as in `\\g_Eng`.

    Of a marker's writing systems, English is kept, or else the first. A bare marker is preferred.
    """
    systems = defaultdict[str, list[str]](list)
    for marker in dict.fromkeys(field.marker for field in fields):
        bare, _, system = marker.partition("_")
        systems[bare].append(system)
    best = {
        bare: min(found, key=lambda system: (bool(system), system.lower() not in ENGLISH))
        for bare, found in systems.items()
    }
    for field in fields:
        bare, _, system = field.marker.partition("_")
        if system == best[bare]:
            yield field._replace(marker=bare)


def _first(record: Sequence[Field], marker: str) -> str:
    return next((field.value for field in record if field.marker == marker and field.value), "")


def _senses(record: Sequence[Field]) -> list[Sense]:
    """Return a record's senses, each with the part of speech above it, or else the first."""
    best = next((marker for marker in GLOSSES + DEFINITIONS if _first(record, marker)), None)
    tag, senses = _first(record, TAG), []
    for _, marker, value in record:
        if marker == TAG:
            tag = value
        elif marker == best:
            senses.append(Sense(short_definitions(value) if best in DEFINITIONS else value, tag))
    return senses
