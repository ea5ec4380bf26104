"""A table with a sentence and its translation in each row."""

import re
from collections.abc import Iterator, Sequence

from treegraft.reading import tables
from treegraft.reading.interlinear.sheets import has_glosses
from treegraft.reading.source import Source, without_fences
from treegraft.support.errors import InputError
from treegraft.support.progress import report

QUOTED = re.compile(r'"[^"]*(?:""[^"]*)*"')
TRANSLATIONS = "english", "en", "eng", "translation", "free translation"  # names, the best first
TEXTS = "text", "sentence", "original", "vernacular"
NUMBERINGS = "id", "no", "no.", "number", "#", "ref", "reference", "verse", "line"
MAX_NAME = 3  # words in the name of a column


def is_columns(source: Source) -> bool:
    """Whether a file is a table, other than one of glossed sentences."""
    head = without_fences(source.head)
    is_table = source.suffix in tables.SUFFIXES or _rows_of_two(head, "\t") > len(head) / 2
    return is_table and not has_glosses(head, source.name)


def column_pairs(source: Source, language: str) -> Iterator[tuple[str, str, str]]:
    """Yield each row's line, its text in `language`, and its translation.

    Without a header that names them, these must be the only two columns, in this order.
    """
    lines, file = without_fences(source.lines()), source.name
    delimiter = _delimiter(lines[: len(source.head)], source.suffix)
    rows = [row for row in _rows(lines, delimiter, file) if any(row.cells)]
    for at, header in enumerate(rows[: tables.MAX_TITLE]):
        if columns := _named_columns(header.cells, language):
            own, other = (header.cells[column] for column in columns)
            report(f"{file}: your language is the column '{own}', and its translation '{other}'.")
            for row in rows[at + 1 :]:
                if any(row.cells[len(header.cells) :]):
                    raise InputError(
                        f"{file}:{row.line}: found more columns than the header names; put a cell "
                        "that holds the delimiter in quotation marks"
                    )
                yield f"line {row.line}", row.cell(columns[0]), row.cell(columns[1])
            return
    for row in rows:
        if len(row.cells) < 2 or any(row.cells[2:]):
            raise InputError(
                f"{file}:{row.line}: need two columns, your language and then its translation, and "
                f"found {len(row.cells)}; or name two columns text and translation in a first row"
            )
        yield f"line {row.line}", row.cells[0], row.cells[1]


def _named_columns(cells: Sequence[str], language: str) -> tuple[int, int] | None:
    """Return the columns of the text and of its translation, or None if this row is no header.

    Beside that of the translations, the only column that is no numbering holds the text.
    """
    names = [cell.lower() for cell in cells]
    if any(len(name.split()) > MAX_NAME for name in names):
        return None
    known = [name for name in TRANSLATIONS if name in names and name != language]
    if not known:
        return None
    rest = [at for at, name in enumerate(names) if name not in ("", known[0])]
    own = [at for at in rest if names[at] in (language, *TEXTS)]
    own = own or [at for at in rest if names[at] not in NUMBERINGS]
    return (own[0], names.index(known[0])) if len(own) == 1 else None


def _delimiter(head: Sequence[str], suffix: str) -> str:
    """Return the delimiter that leaves the most rows with two cells, or else the likeliest."""
    if suffix != ".csv" and (suffix != ".tsv" or any("\t" in line for line in head)):
        return "\t"
    likeliest = tables.delimiter_of(head) or ","
    best = max(tables.DELIMITERS, key=lambda mark: (_rows_of_two(head, mark), mark == likeliest))
    return best if 2 * _rows_of_two(head, best) > sum(map(bool, head)) else likeliest


def _rows(lines: Sequence[str], delimiter: str, file: str) -> Iterator[tables.Row]:
    """Yield a table's rows. With tabs, quotation marks may be a sentence's own.

    They are a spreadsheet's if every cell has them, or if those inside them are doubled.
    """
    if delimiter != "\t":
        yield from tables.rows_of(lines, delimiter, file)
        return
    rows = [[cell.strip() for cell in line.split("\t")] for line in lines]
    quotes_all = all(QUOTED.fullmatch(cell) for row in rows for cell in row if cell)
    for number, cells in enumerate(rows, 1):
        yield tables.Row(number, [_unquoted(c) if quotes_all or '""' in c else c for c in cells])


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if QUOTED.fullmatch(cell) else cell


def _rows_of_two(lines: Sequence[str], delimiter: str) -> int:
    rows = _rows(lines, delimiter, "")
    return sum(len(row.cells) >= 2 and not any(row.cells[2:]) for row in rows)
