"""Word lists: LIFT, a Toolbox lexicon, or columns."""

from collections.abc import Collection, Iterable
from typing import NoReturn

from treegraft.reading import tables
from treegraft.reading.interlinear.toolbox import is_toolbox
from treegraft.reading.lexicons.columns import read_columns
from treegraft.reading.lexicons.entries import Entry as Entry
from treegraft.reading.lexicons.lift import is_lift, read_lift
from treegraft.reading.lexicons.mdf import is_mdf, read_mdf
from treegraft.reading.source import Format, ReadOptions, Source, held_whole
from treegraft.support.errors import InputError
from treegraft.support.progress import report


def read_entries(lines: Iterable[str], file: str, words: Collection[str] = ()) -> list[Entry]:
    """Read a word list, with an entry for each sense of each headword, allomorph and variant.

    Headwords come first, in the file's order. Pass `lines` as a stream, so that a file over the
    limit is refused before it is in memory. `words` are those of the user's text, if it is known.
    """
    held = held_whole(lines, file)
    reader = read_lift if is_lift(held) else read_mdf if is_toolbox(held[:200]) else read_columns
    found = read_columns(held, file, words) if reader is read_columns else reader(held, file)
    entries = list(dict.fromkeys(found))
    if not entries:
        lacks = {
            read_lift: "no sense has a gloss or a short definition",
            read_mdf: "a Toolbox lexicon needs \\lx and \\ge",
            read_columns: "a word list is LIFT, Toolbox with \\lx and \\ge, or two columns",
        }
        raise InputError(f"{file}: found no word with a gloss; {lacks[reader]}")
    if reader is read_columns:
        report(f"{file}: the first form is '{entries[0].form}', glossed '{entries[0].gloss}'.")
    return entries


def _recognises(source: Source) -> bool:
    return is_lift(source.head) or is_mdf(source.head)


def _resembles(source: Source) -> bool:
    return source.suffix in tables.SUFFIXES


def _refuse(source: Source, options: ReadOptions) -> NoReturn:
    raise InputError(f"{source.name}: this is a word list; give it to --lend-from, beside a text")


WORD_LIST = Format("word-list", _recognises, _refuse, resembles=_resembles)
