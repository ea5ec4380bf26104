"""The editor's API, and the files of its page."""

import mimetypes
from collections import Counter
from pathlib import Path
from typing import Any

from flask import Flask, Response, request
from pydantic import ValidationError

from treegraft.apps.editor.edits import CELLS
from treegraft.apps.editor.project import export
from treegraft.apps.editor.session import Edit, Session, Stale, View
from treegraft.apps.server.local import local_app, plain, require_token
from treegraft.corpus.conllu import MISC
from treegraft.corpus.glosses import LENT
from treegraft.corpus.guesses import asked_words
from treegraft.corpus.proofreading import faults
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.surface import text_of, translations_of
from treegraft.corpus.text import clean
from treegraft.corpus.trees import obstacles
from treegraft.drawing.figure import figure_of
from treegraft.drawing.svg import STYLE, draw
from treegraft.model.decoding.validity import sentence_violations
from treegraft.support.errors import InputError

MAX_BYTES, MAX_FOUND = 2_000_000, 50


def editor_app(session: Session, host: str, token: str) -> Flask:
    """Create the editor's app, all of which is at the address `/<token>/`."""
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may call it plain text
    app = local_app(__name__, host, MAX_BYTES)
    require_token(app, token)

    def shown(view: View) -> dict[str, Any]:
        return _for_page(session, view, morphology="morphology" in request.args)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/tree.css")
    def tree_style() -> Response:
        return Response(STYLE, mimetype="text/css")

    @app.get("/api/sentence")
    def sentence() -> dict[str, Any]:
        entry = session.go(request.args.get("go", "here"), request.args.get("id", ""))
        return shown(session.show(entry))

    @app.post("/api/edit")
    def edit() -> dict[str, Any]:
        try:
            wanted = Edit.model_validate_json(request.get_data())
        except ValidationError:
            raise InputError(
                "an edit has an id, a version, cells and an action, and may have a word and a value"
            ) from None
        return shown(session.edit(wanted))

    @app.post("/api/undo")
    def undo() -> dict[str, Any]:
        return shown(session.undo(request.args.get("tab", "")))

    @app.post("/api/missing")
    def settle() -> dict[str, Any]:
        session.settle(put_back="restore" in request.args)
        return {}

    @app.get("/api/search")
    def search() -> dict[str, Any]:
        query, status = clean(request.args.get("q", "")).casefold(), request.args.get("status")
        entries, is_ud = session.entries(), session.learner.pipeline.annotator.valid_trees
        if status == "odd":
            entries = [entry for entry in entries if any(faults(entry.own, is_ud))]
        else:
            entries = [
                e for e in entries if e.status == status or (not status and e.status != "removed")
            ]
        found = [entry for entry in entries if query in entry.searched]
        first = [[e.name, e.status, text_of(e.sentence)] for e in found[:MAX_FOUND]]
        return {"total": len(found), "first": first}

    @app.get("/api/progress")
    def progress() -> dict[str, Any]:
        entries, background = session.entries(), session.background
        accepted = [entry for entry in entries if entry.status == "accepted"]
        return {
            "project": Path(session.project.folder).resolve().name,
            "counts": Counter(entry.status for entry in entries),
            "scores": [score[1:] for score in sorted(filter(None, (e.score for e in accepted)))],
            "learnt": sum(bool(session.learner.passes(e)) for e in accepted if e.score),
            "missing": len(session.project.missing),
            "busy": background.busy,
            "trouble": background.trouble,
        }

    @app.get("/export.conllu")
    def exported() -> Response:
        trees, summary = export(session.project.folder)
        if odd := sum(
            any(faults(tree, session.learner.pipeline.annotator.valid_trees)) for tree in trees
        ):
            summary += f" With odd tags, labels or features: {odd:,}; search for is:odd."
        text = "".join(map(Sentence.conllu, trees))
        return Response(text, mimetype="text/plain", headers={"X-Summary": summary})

    app.register_error_handler(Stale, lambda error: plain(str(error), 409))
    app.register_error_handler(
        OSError, lambda error: plain(f"That was not saved: {error.strerror or error}.", 507)
    )
    return app


def _for_page(session: Session, view: View, morphology: bool) -> dict[str, Any]:
    entry, shown = view.entry, view.shown
    entries = [e for e in session.project.entries if e.status != "removed" or e is entry]
    glossed = session.glossed(shown)
    figure = figure_of(glossed, morphology)
    return {
        "id": entry.name,
        "version": entry.version,
        "status": entry.status,
        "notice": view.notice,
        "place": next((n for n, e in enumerate(entries, 1) if e.name == entry.name), 0),
        "total": len(entries),
        "text": text_of(shown),
        "translations": translations_of(shown),
        "note": shown.comment("note") or "",
        "rightToLeft": figure.right_to_left,
        "svg": draw(figure).element(),
        "forms": shown.forms,
        "glosses": [m.get("MGloss") or m.get("Gloss", "") for m in glossed.attributes(MISC)],
        "lent": [LENT in misc for misc in glossed.attributes(MISC)],
        "asked": [word + 1 for word in asked_words(shown)],
        "cells": {name: shown.column(column) for name, column in CELLS.items()},
        "fixed": {
            name: [not is_open for is_open in entry.open_cells(column)]
            for name, column in CELLS.items()
        },
        "choices": view.choices,
        "problems": _problems(view, session.learner.pipeline.annotator.valid_trees),
    }


def _problems(view: View, is_ud: bool) -> list[tuple[int, str]]:
    """Return what is wrong with a tree, each with the number of the word to look at."""
    shown = view.shown
    if not view.entry.is_sound:
        return [(word + 1, why) for word, why in obstacles(view.entry.own)]
    found = {(word + 1, why) for word, why in faults(view.entry.own, is_ud)}
    if view.choices and is_ud and None not in shown.heads:
        found.update(sentence_violations(shown))
    return sorted(found)
