"""Taking a text into a project, for the first time or in a later version."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from treegraft.apps.editor.entries import COVERS, Entry, without_notes
from treegraft.apps.editor.files import unused_name
from treegraft.apps.editor.merging import completed, merged
from treegraft.apps.editor.project import Project
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.surface import text_of
from treegraft.corpus.trees import with_open_heads

# In text.conllu: the digest and name of a sentence's file. One without it shares the last one's.
SOURCE = "treegraft_source"
RESPELT, RESPELT_UNDER_ITS_NAME = 0.75, 0.5  # the least likeness of a sentence's two versions
FEWEST_IN_RENAMED = 3  # sentences that a document must share with one of another title


class Origin(NamedTuple):
    digest: str  # of a file's content
    name: str


def has_read(project: Project, digest: str) -> bool:
    return any(origin.digest == digest for origin in _origins(project.originals))


def take_in(project: Project, sentences: Iterable[Sentence], origin: Origin) -> str:
    """Add a file's new sentences, bring in its changes to the others, and say what was done.

    Where both the file and the annotator have changed a cell, the annotator's stays.
    """
    incoming = [Entry(_tidied(sentence)) for sentence in sentences if sentence]
    matches, left = _matches(incoming, project.originals, origin.name)
    originals = [
        Entry(entry.sentence.with_comments({SOURCE: " ".join(source).strip()}))
        for entry, source in zip(project.originals, _origins(project.originals), strict=True)
    ]
    worked = {entry: entry for entry in project.entries if not project.is_untouched(entry)}
    by_place = defaultdict(list)
    for entry in worked:
        for covered in project.places[entry]:
            by_place[covered].append(entry)
    redivided = {entry.characters for entry in worked if entry.sentence.comment(COVERS)}
    names = {entry.name for entry in (*originals, *project.entries)}
    reserved, counts = names | {entry.name for entry in incoming}, Counter[str]()
    for number, entry in enumerate(incoming):
        place = matches.get(number)
        if place is None and entry.characters in redivided:  # as in the project's own export
            continue
        name = entry.name if place is None else originals[place].name
        if place is None and (not name or name in names):
            name = unused_name(name or str(len(originals) + 1), reserved)
        names.add(name)
        reserved.add(name)
        new = (
            entry.sentence
            if name == entry.name
            else entry.sentence.with_comments({"sent_id": name})
        )
        if place is not None and not by_place[place]:
            new = completed(new, without_notes(originals[place].sentence))
        stored = Entry(new.with_comments({SOURCE: " ".join(origin)}))
        if place is None:
            counts["new"] += 1
            originals.append(stored)
        else:
            base, originals[place] = without_notes(originals[place].sentence), stored
            if base.conllu() == new.conllu():
                continue
            for own in by_place[place]:
                sentence, differs = merged(worked[own].sentence, base, new)
                counts["updated"] += sentence.conllu() != worked[own].conllu
                counts["kept"] += differs
                worked[own] = Entry(sentence)
            if by_place[place]:
                continue
            counts["updated"] += 1
        if stored.has_arcs:
            worked[stored] = Entry(new)
    project.update(originals, list(worked.values()))
    return _summary(counts, left)


def _tidied(sentence: Sentence) -> Sentence:
    """Return a sentence with a `# text` and a usable `sent_id`, without another project's notes."""
    changes: dict[str, str | None] = {"global.columns": None}
    if not sentence.comment("text"):
        changes["text"] = text_of(sentence)
    if len(name := (sentence.comment("sent_id") or "").split()) > 1:
        changes["sent_id"] = "_".join(name)
    return with_open_heads(without_notes(sentence).with_comments(changes))


def _summary(counts: Counter[str], left: int) -> str:
    parts = {
        "New sentences": counts["new"],
        "Updated": counts["updated"],
        "Sentences that differ from your work, in which yours stays": counts["kept"],
        "No longer in the file, but still in the project": left,
    }
    lines = [f"{what}: {number:,}." for what, number in parts.items() if number]
    return " ".join(lines) or "Nothing is new."


def _origins(originals: Sequence[Entry]) -> Iterator[Origin]:
    origin = Origin("", "")
    for entry in originals:
        if noted := entry.sentence.comment(SOURCE):
            origin = Origin(*noted.partition(" ")[::2])
        yield origin


def _documents(entries: Sequence[Entry], origins: Iterable[object]) -> Iterator[str]:
    """Yield the title of each sentence's document, or an empty string."""
    title, last = "", None
    for entry, origin in zip(entries, origins, strict=True):
        title = entry.sentence.comment("newdoc id") or (title if origin == last else "")
        last = origin
        yield title


def _earlier_version(incoming: Sequence[Entry], originals: Sequence[Entry], name: str) -> list[int]:
    """Return the places of the originals whose document the incoming file has too.

    That is so if most sentences of the smaller one are in the other, or if the two files have one
    name and share anything. Two texts may well share a sentence such as "Yes." by chance.
    """
    origins, groups = list(_origins(originals)), defaultdict(list)
    for place, title in enumerate(_documents(originals, origins)):
        groups[origins[place], title].append(place)
    texts = {entry.characters for entry in incoming}
    titles = set(_documents(incoming, [None] * len(incoming))) - {""}
    is_excerpt = 2 * len(texts & {entry.characters for entry in originals}) > len(texts)
    found = []
    for (origin, title), places in groups.items():
        own = {originals[place].characters for place in places}
        shared = len(own & texts)
        if (
            title
            and titles
            and title not in titles
            and shared < FEWEST_IN_RENAMED
            and (origin.name != name)
        ):
            continue
        if (
            title in titles
            or origin.name == name
            or 2 * shared > len(own)
            or (shared and is_excerpt)
        ):
            found += places
    return sorted(found)


def _matches(
    incoming: Sequence[Entry], originals: Sequence[Entry], name: str
) -> tuple[dict[int, int], int]:
    """Return the place of each incoming sentence that the project has, by its number.

    The second value counts the sentences that an earlier file of this name had, and this one lacks.
    """
    earlier, by_text = _earlier_version(incoming, originals, name), defaultdict(list)
    for place in earlier:
        by_text[originals[place].characters].append(place)
    matches: dict[int, int] = {}
    for by_name in (True, False):
        for number, entry in enumerate(incoming):
            places = by_text[entry.characters]
            fitting = [p for p in places if not by_name or originals[p].name == entry.name]
            if fitting and number not in matches:
                matches[number] = fitting[0]
                places.remove(fitting[0])
    free, previous = set(earlier) - set(matches.values()), min(earlier, default=0) - 1
    named = {originals[place].name: place for place in free}
    for number, entry in enumerate(incoming):
        candidates = {previous + 1: RESPELT, named.get(entry.name, -1): RESPELT_UNDER_ITS_NAME}
        for place, least in candidates.items() if number not in matches else ():
            if place in free and _likeness(entry, originals[place]) >= least:
                matches[number] = place
                free.remove(place)
                break
        previous = matches.get(number, previous)
    origins = list(_origins(originals))
    return matches, sum(origins[place].name == name for place in free)


def _likeness(one: Entry, other: Entry) -> float:
    return SequenceMatcher(None, one.characters[:500], other.characters[:500], False).ratio()
