"""A word list in columns: a spreadsheet with a header, or a form and its gloss on each line."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from treegraft.corpus.text import clean
from treegraft.reading.lexicons.entries import Entry, Sense, entries_of, short_definitions
from treegraft.reading.tables import DELIMITERS, Row, delimiter_of, from_header, rows_of
from treegraft.support.errors import InputError
from treegraft.support.progress import report

# The names of columns, FLEx's among them, the best first.
FORMS = "form", "lexeme form", "word", "headword", "lexeme", "citation form", "lemma", "entry"
GLOSSES = "gloss", "glosses", "english gloss", "meaning", "translation", "english"
DEFINITIONS = "definition", "definitions"
TAGS = "pos", "ps", "part of speech", "grammatical info", "category", "word class"
HEADWORDS = "headword", "lemma", "citation form"
# What people type between a form and its gloss. Without any, the first space parts them.
SEPARATORS = ": ", " - ", " \u2013 ", " \u2014 ", "\u2014", " = ", "|", "->", "\u2192", ":", "="
QUOTED = re.compile(r"['\"`\u2018\u201c](.*)['\"\u2019\u201d]")

QUOTED_END = re.compile(rf" {QUOTED.pattern}\s*$")


class Columns(NamedTuple):
    form: int
    gloss: int | None
    definition: int | None
    tag: int | None
    headword: int | None


def read_columns(lines: Sequence[str], file: str, words: Collection[str] = ()) -> Iterator[Entry]:
    """Yield the entries. Without a header, the `words` of the user's text check the order."""
    rows = from_header(lines, lambda cells: _named_columns(cells) is not None, file)
    columns = _named_columns(rows.pop(0).cells) if rows else None
    if not columns:
        rows, columns = list(_pairs(lines, file)), Columns(0, 1, None, None, None)
        _refuse_swapped(rows, words, file)
    unread = []
    for row in rows:
        form = row.cell(columns.form)
        gloss = row.cell(columns.gloss) or short_definitions(row.cell(columns.definition))
        sense = Sense(
            quoted[1] if (quoted := QUOTED.fullmatch(gloss)) else gloss, row.cell(columns.tag)
        )
        entries = list(entries_of(form, sense, row.cell(columns.headword) or form))
        if not entries:
            unread.append(row.line)
        yield from entries
    if 0 < len(unread) < len(rows):
        report(f"{file}:{unread[0]}: left out lines that lack a form or a gloss: {len(unread):,}.")


def _refuse_swapped(rows: Sequence[Row], words: Collection[str], file: str) -> None:
    """Raise `InputError` if the second column has far more of the text's words than the first."""
    folded = {clean(word).lower() for word in words}
    first, second = (folded & {clean(row.cell(at)).lower() for row in rows} for at in (0, 1))
    if len(second) > 2 * len(first) + 1:
        raise InputError(
            f"{file}: the columns seem to be swapped, since words of your text, such as "
            f"'{min(second - first)}', stand second; name the columns gloss and form in a first row"
        )


def _pairs(lines: Sequence[str], file: str) -> Iterator[Row]:
    """Yield the form and gloss of each line of a list without a header."""
    unquoted = [QUOTED_END.sub(" _", line[:500]) for line in lines]
    mark = delimiter_of(unquoted, [*DELIMITERS, *SEPARATORS]) or " "
    if mark not in DELIMITERS:
        for number, line in enumerate(map(clean, lines), 1):
            if line:
                yield Row(number, [cell.strip() for cell in line.split(mark, 1)])
        return
    for row in rows_of(lines, mark, file):
        cells = list(filter(None, row.cells))
        if len(cells) > 2:
            raise InputError(
                f"{file}:{row.line}: found {len(cells)} columns, need 2; remove the others, or "
                "name two of them form and gloss in a first row"
            )
        if cells:
            yield Row(row.line, cells)


def _named_columns(cells: Sequence[str]) -> Columns | None:
    """Return the columns that a row names, or None if it is no header.

    Beside a column called English, the only other one holds the forms, whatever its name.
    """
    names = [clean(re.sub(r"\(.*\)|[._]", " ", cell.lower())) for cell in cells]

    def column(known: Sequence[str]) -> int | None:
        return next((names.index(name) for name in known if name in names), None)

    form, gloss, definition = column(FORMS), column(GLOSSES), column(DEFINITIONS)
    others = [at for at, name in enumerate(names) if name and name not in GLOSSES + TAGS]
    is_title = gloss is not None and cells[gloss][0].isupper()
    if form is None and is_title and len(others) == 1 and cells[others[0]][0].isupper():
        form = others[0]
    if form is None or (gloss is None and definition is None):
        return None
    return Columns(form, gloss, definition, column(TAGS), column(HEADWORDS))
