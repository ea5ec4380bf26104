"""What the model card says of a parser that `transfer` made."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from treegraft.catalogue.remotes import transformer_licence
from treegraft.model.card import THEIR_TERMS, Card, code_spans


def card(about: Mapping[str, Any], start: Path | None) -> Card:
    """Return the card of a parser that `transfer` made, perhaps by adapting the model `start`."""
    return Card(
        title=f"A Universal Dependencies parser for {code_spans(about['language'])}",
        data=tuple(_data(about)),
        scores=tuple(scores(about)),
        limits=(
            *outlook(about),
            "Where this language's annotation guidelines differ from those that it learnt, it "
            "follows the latter, unless it was given trees that show otherwise.",
            "It may split no multiword tokens, unless its trees or those of `world` showed it how.",
        ),
        parent=(start, "world") if start else None,
    )


def _data(about: Mapping[str, Any]) -> Iterator[str]:
    files, encoder = about["files"], about["encoder"]
    yield f"Encoder: {code_spans(encoder)}, {transformer_licence(encoder) or THEIR_TERMS}"
    if about["start"]:
        yield "Start: `world`, CC BY-SA 4.0. README-world.md credits its treebanks"
    else:
        yield f"Source: {code_spans(*files['source'])}, {THEIR_TERMS}"
    for name in files["also"]:
        licence = about["licences"].get(name)
        yield f"Also: {code_spans(name)}, {code_spans(licence) if licence else THEIR_TERMS}"
    if files["text"] and about["sentences"]:
        names = code_spans(*files["text"])
        yield f"Text: {about['sentences']:,} sentences of {names}, {THEIR_TERMS}"
    if files["annotated"]:
        yield f"Trees: {about['trees']:,} of {code_spans(*files['annotated'])}, {THEIR_TERMS}"
    if about["pairs"]:
        yield (
            f"Translations: {about['pairs']:,} pairs of {code_spans(*files['translations'])}, "
            f"{THEIR_TERMS}. The model holds their words, and most Bibles may not be passed on"
        )
    if about["glosses"]:
        lenders = f", some from {code_spans(*files['glosses'])}" if files["glosses"] else ""
        yield f"Glosses: of {about['glosses']:,} words{lenders}, {THEIR_TERMS}"


def outlook(about: Mapping[str, Any]) -> list[str]:
    """Return what to expect of such a language, unless the parser has learnt from its trees."""
    return [] if about["trees_with_arcs"] >= about["trees_needed"] else [about["familiarity"]]


def scores(about: Mapping[str, Any]) -> Iterator[str]:
    if dev := about["source_dev"]:
        yield f"On held-out sentences of the source: {dev['uas']:.1f} UAS, {dev['las']:.1f} LAS."
    if found := about.get("estimate"):
        given = "words and glosses" if about["glosses"] else "words alone"
        on = f"On {found['trees']:,} of your trees, from {given}, a parser of the others got"
        caveat = "The finished parser has learnt more, so it is likely to be better."
        if about["folds"]:
            on = f"On your trees, from {given}, by {about['folds']}-fold cross-validation:"
            caveat = "These scores are of single parsers, before they learn from your text."
        yield (
            f"{on} {found['uas']:.1f} UAS, {found['las']:.1f} LAS (give or take "
            f"{found['margin']:.0f}), {found['upos']:.1f} UPOS. Given their UPOS too: "
            f"{found['tagged_uas']:.1f} UAS, {found['tagged_las']:.1f} LAS. {caveat}"
        )
    elif about["trees_with_arcs"] < about["trees_needed"]:
        yield (
            f"On this language: not measured. That needs at least {about['trees_needed']} of your "
            "trees."
        )
    else:
        yield "On this language: not measured; --cross-validate does that."
    if verdict := about.get("verdict"):
        yield verdict
