"""A table with a sentence in each row, such as CLDF's `examples.csv`. Its columns are the tiers."""

from collections import Counter
from collections.abc import Sequence

from treegraft.reading.interlinear.aligning import ALIGNED_ROLES, aligned_words
from treegraft.reading.interlinear.notation import without_brackets
from treegraft.reading.interlinear.phrases import Phrase
from treegraft.reading.interlinear.tiers import WORDING, Choices, Tiers, usual_role
from treegraft.reading.tables import Row, delimiter_of, from_header, rows_of
from treegraft.support.errors import InputError
from treegraft.support.progress import report

CLDF_ROLES = {
    "ID": "id",
    "Primary_Text": "text",
    "Analyzed_Word": "word",
    "Gloss": "gloss",
    "Translated_Text": "translation",
}
JUDGEMENT, LANGUAGE = "Grammaticality_Judgement", "Language_ID"
GLOSS_ROLES = "gloss", "word-gloss"
MAX_NAME = 3  # words in the name of a column


def is_sheet(lines: Sequence[str], file: str) -> bool:
    """Whether the lines are a table of sentences with a header, as opposed to a word list."""
    rows = from_header(lines, _is_header, file)
    if not rows or "Primary_Text" in rows[0].cells:
        return bool(rows)
    columns = [at for at, name in enumerate(rows[0].cells) if _role(name) in WORDING]
    is_sentence = [any(len(row.cell(at).split()) > 1 for at in columns) for row in rows[1:]]
    return 2 * sum(is_sentence) >= len(is_sentence) > 0


def has_glosses(lines: Sequence[str], file: str) -> bool:
    """Whether the lines are a table of sentences whose header names a column of glosses."""
    header = from_header(lines, _is_header, file)[:1]
    names = (name for row in header for name in row.cells)
    return any(_role(name) in GLOSS_ROLES for name in names) and is_sheet(lines, file)


def read_sheet(lines: Sequence[str], file: str, chosen: Choices) -> tuple[list[Phrase], Tiers]:
    """Read a table as phrases. In one without a header, the columns' names are their numbers."""
    named = {name for names in chosen.values() for name in names if not name.isdecimal()}
    rows = from_header(
        lines, lambda cells: _is_header(cells) or (len(cells) > 1 and bool(named & {*cells})), file
    )
    header = rows.pop(0) if rows else Row(0, [])
    if not header.cells:
        rows = [row for row in rows_of(lines, delimiter_of(lines) or "\t", file) if any(row.cells)]
    records = [_record(row, header, file) for row in rows]
    sizes = Counter(name for record in records for name in record)
    is_cldf = "Primary_Text" in header.cells
    tiers = Tiers(sizes, chosen, file, CLDF_ROLES.get if is_cldf else _role)
    aligned = {name for role in ("text", *ALIGNED_ROLES) for name in tiers.taken[role]}
    phrases = []
    for row, record in zip(rows, records, strict=True):
        judgement = record.pop(JUDGEMENT, "")
        for name in aligned & record.keys():  # CLDF parts words by a tab, or by its escape
            record[name] = without_brackets(record[name].replace("\\t", "\t"))
        phrases.append(Phrase(row.line, *aligned_words(record, tiers), judgement=judgement))
    if len(languages := {record.get(LANGUAGE) for record in records} - {None}) > 1:
        report(
            f"warning: {file}: has {len(languages):,} languages; save each language in a file of "
            "its own, or their glosses will be mixed"
        )
    return phrases, tiers


def _record(row: Row, header: Row, file: str) -> dict[str, str]:
    if header.cells and any(row.cells[len(header.cells) :]):
        raise InputError(
            f"{file}:{row.line}: found {len(row.cells)} columns, but the header names "
            f"{len(header.cells)}; put a cell that holds the delimiter in quotation marks"
        )
    record: dict[str, str] = {}
    for at, cell in enumerate(row.cells):
        name = header.cell(at)
        if cell.strip():
            record[name if name and name not in record else str(at + 1)] = cell
    return record


def _role(name: str) -> str | None:
    return usual_role(name) if len(name.split()) <= MAX_NAME and len(name) > 1 else None


def _is_header(cells: Sequence[str]) -> bool:
    roles = set(map(_role, cells))
    return bool(roles & {*WORDING} and roles & {*GLOSS_ROLES, "translation"})
