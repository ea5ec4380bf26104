"""Running UD's validator, which is optional since it is under the GPL, and explaining it."""

import re
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from treegraft.corpus.relations import UNIVERSAL_RELATIONS
from treegraft.corpus.sentence import Sentence
from treegraft.model.decoding.validity import sentence_violations
from treegraft.support.files import read_lines

TOP_LEVEL = 5
FORMS = "https://quest.ms.mff.cuni.cz/udvalidator/cgi-bin/unidep/langspec"
# For each kind of failure that is not a fault of the trees: the validator's tests, and the remedy.
REGISTRATIONS = {
    "unknown-lang": (
        "UD does not know this language yet",
        "Ask UD's release team to add it. Until then, no feature or auxiliary can be registered",
    ),
    "feature-.*": (
        "Features that are not registered for this language and tag",
        f"Correct any slips, and register the rest at {FORMS}/specify_feature.pl",
    ),
    "unknown-deprel": (
        "Relations that are not registered for this language",
        f"Correct any slips. Document the rest, and register them at {FORMS}/specify_deprel.pl",
    ),
    "unknown-edeprel": (
        "Enhanced relations that are not registered for this language",
        f"Register them at {FORMS}/specify_edeprel.pl",
    ),
    "(aux|cop)-lemma": (
        "Auxiliaries and copulas that are not registered for this language",
        f"Give each its lemma, and register those at {FORMS}/specify_auxiliary.pl",
    ),
    "invalid-word-with-space": (
        "Words with a space that are not registered for this language",
        f"Split them, or register them at {FORMS}/specify_token_with_space.pl",
    ),
}


class Failure(NamedTuple):
    level: int
    test: str
    message: str
    place: str  # a `sent_id`, with `#` and a word's ID if it is known; or how many there are


class Verdict(NamedTuple):
    summary: str
    lists: dict[str, list[str]]  # by title


def validate(files: Sequence[Path], language: str, sentences: Iterable[Sentence]) -> Verdict:
    """Validate the files at all levels, or without the validator, check the rules for trees."""
    if not find_spec("udtools"):
        failures = [
            Failure(3, "", rule, f"{sentence.comment('sent_id')}#{word}")
            for sentence in sentences
            for word, rule in sentence_violations(sentence)
        ]
        summary = (
            "UD's validator is not installed, so only the rules for trees were checked. "
            "`pip install udtools` adds it; it is under the GPL."
        )
        return Verdict(summary, _explained(failures))
    failures = _failures(files, language)
    passed = min((failure.level for failure in failures), default=TOP_LEVEL + 1) - 1
    if passed == TOP_LEVEL:
        return Verdict(f"UD's validator: passes all {TOP_LEVEL} levels.", {})
    reached = f"passes level {passed} of {TOP_LEVEL}" if passed else "fails level 1"
    summary = f"UD's validator: {reached}. Errors: {len(failures):,}."
    return Verdict(summary, _explained(_with_unknown_language(failures)))


def _with_unknown_language(failures: list[Failure]) -> list[Failure]:
    """Where UD lacks the language, report that once, in place of a failure for every arc."""
    relations = [
        failure.message.split("'")[1] if failure.test == "unknown-deprel" else None
        for failure in failures
    ]
    if "root" not in relations:  # which every registered language permits
        return failures
    others = [
        failure
        for failure, relation in zip(failures, relations, strict=True)
        if relation not in UNIVERSAL_RELATIONS
    ]
    message = "Meanwhile the validator refuses even the universal relations, such as root"
    count = f"{len(failures) - len(others):,} of the errors"
    return [Failure(4, "unknown-lang", message, count), *others]


def _failures(files: Sequence[Path], language: str) -> list[Failure]:
    from udtools import Validator

    validator = Validator(lang=language, level=TOP_LEVEL, output=None)
    errors = [
        e for e in validator.validate_files(list(map(str, files))).error_tracker if e.is_error()
    ]
    words = {file.name: _words_by_line(file) for file in files if errors}
    return [
        Failure(
            each.level,
            each.testid,
            each.message.strip().partition("\n")[0],
            f"{each.sentid}{words[Path(each.filename).name].get(each.lineno, '')}",
        )
        for each in errors
    ]


def _words_by_line(file: Path) -> dict[int, str]:
    """Return `#` and the ID of the word on each line that has one. Lines count from 1."""
    ids = enumerate((line.partition("\t")[0] for line in read_lines(file)), 1)
    return {number: f"#{word}" for number, word in ids if word.isdecimal()}


def _explained(failures: Iterable[Failure]) -> dict[str, list[str]]:
    """Group failures under titles that say what to do, with one line for each message."""
    places: dict[str, dict[str, list[str]]] = {}
    for failure in sorted(failures, key=lambda failure: failure.level):
        title = f"Errors to correct, at level {failure.level}"
        message = failure.message.rstrip(".")
        for tests, (what, remedy) in REGISTRATIONS.items():
            if re.fullmatch(tests, failure.test):
                title = f"{what}. {remedy}"
                message = re.sub(r" (in|for) language \[\w+\].*", "", message)
        places.setdefault(title, {}).setdefault(message, []).append(failure.place)
    return {
        title: [f"{message} ({', '.join(dict.fromkeys(own))})" for message, own in lines.items()]
        for title, lines in places.items()
    }
