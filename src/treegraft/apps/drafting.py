"""A first draft of a grammar file, with the labels, word classes and clitics of a text."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from treegraft.corpus.analysis import meaning_of_class, stated_tag
from treegraft.corpus.clitics import parts_of
from treegraft.corpus.conllu import LEMMA, MISSING, UPOS, XPOS
from treegraft.corpus.grammar import VERSION, Grammar
from treegraft.corpus.labels import Glossing, doubted_labels
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.tokens import Word

WIDTH = 34  # of an entry, before its comment


def draft_grammar(sentences: Sequence[Sentence], given: Grammar) -> Iterator[str]:
    """Yield the lines of a grammar file that says how the text is read, with all of `given`.

    Used as it is, the file changes nothing.
    """
    words = [word for sentence in sentences for word in sentence.words]
    yield "# How your text is read. Correct it, and give it as --grammar. Numbers count words."
    yield f"version: {VERSION}"
    yield "labels:  # features such as Case=Erg; a UPOS tag, for words that have no other gloss"
    yield from _labels(words, given)
    yield from _doubted(words, given)
    yield "classes:  # a UPOS tag, and any features; leave it empty for the parser to choose"
    yield from _classes(words, given)
    found = Counter[str]()
    for parts, host in map(parts_of, words):
        found.update(f"{p.form} '{p.gloss}'" for place, p in enumerate(parts) if place != host)
    yield f"clitics: {_listed(given.clitics)}  # to split off: forms or glosses, or all"
    yield from (f"#   {clitic}: {count}" for clitic, count in found.most_common())
    tagged = {w.lemma for w in words if w.upos == "AUX" and not w.guessed & {LEMMA, UPOS}}
    yield f"auxiliaries: {_listed(given.auxiliaries)}  # the lemmas of all, and of the copula"
    yield from (f"#   {lemma}" for lemma in sorted(tagged - {MISSING, *given.auxiliaries}))
    yield f"linkers: {_listed(given.linkers)}  # labels on a word whose modifier follows it, as EZ"


def _labels(words: Sequence[Word], given: Grammar) -> Iterator[str]:
    counts, examples, meanings = Counter[str](), dict[str, str](), dict(given.labels)
    for word in words:
        labels = {each.written: each for each in Glossing.of(word.misc, given.labels).labels}
        for name, label in labels.items():
            if name:
                counts[name] += 1
                gloss = word.misc.get("MGloss") or word.misc.get("Gloss")
                examples.setdefault(name, f"as in {word.form} '{gloss}'")
                meanings.setdefault(name, " ".join(label.meaning.features))
    for name in sorted(meanings, key=lambda name: -counts[name]):
        yield _entry(name, meanings[name], counts[name], examples.get(name, ""))


def _doubted(words: Sequence[Word], given: Grammar) -> Iterator[str]:
    """Yield, as comments, the glosses in lower case that would give a feature as labels."""
    advice = "read as a word; if it is a label, remove the first #"
    for label, count in doubted_labels((word.misc for word in words), given.labels):
        yield "#" + _entry(label.written, " ".join(label.meaning.features), count, advice)


def _classes(words: Sequence[Word], given: Grammar) -> Iterator[str]:
    members = defaultdict[str, list[Word]](list)
    for word in words:
        if word.xpos != MISSING and XPOS not in word.guessed:
            members[word.xpos].append(word)
    for name, own in sorted(members.items(), key=lambda item: -len(item[1])):
        by_class = [word for word in own if stated_tag(word, given) is None]
        tags = {MISSING if UPOS in word.guessed else word.upos for word in by_class}
        text = tags.pop().replace(MISSING, "") if len(tags) == 1 else ""
        if meaning := meaning_of_class(name, given):
            text = " ".join([meaning.upos, *meaning.features]).strip()
        yield _entry(name, text, len(own), f"as in {own[0].form}")
    for name, text in given.classes.items():
        if name.replace(" ", "_") not in members:
            yield _entry(name, text, 0, "")


def _entry(name: str, meaning: str, count: int, example: str) -> str:
    return f"{f'  {_quoted(name)}: {meaning}':<{WIDTH}} # {count}, {example}".rstrip(", ")


def _listed(names: Sequence[str]) -> str:
    return f"[{', '.join(map(_quoted, names))}]"


def _quoted(name: str) -> str:
    return name if re.fullmatch(r"\w[\w.-]*", name) else json.dumps(name, ensure_ascii=False)
