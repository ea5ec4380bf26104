"""Opening an editing session from a user's project folder and text files."""

import hashlib
import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from treegraft.apps.editor.learner import Learner
from treegraft.apps.editor.project import BACKUP, TEXT, TREES, Description, Project
from treegraft.apps.editor.session import Session
from treegraft.apps.editor.sources import Origin, has_read, take_in
from treegraft.corpus.glossary import glossary_of
from treegraft.corpus.guesses import has_guessed_tree
from treegraft.corpus.text import clean
from treegraft.reading.source import ReadOptions
from treegraft.support.errors import InputError
from treegraft.support.files import base_name, display_name, read_lines, write_lines
from treegraft.support.home import WORLD, find_model
from treegraft.support.progress import report


def open_session(
    folder: Path,
    texts: Sequence[Path] = (),
    language: str | None = None,
    model: Path | None = None,
    options: ReadOptions | None = None,
    device: str = "auto",
    learns: bool = True,
    grammar: Path | None = None,
) -> Session:
    """Open or create the project in `folder`, take in the `texts`, and start an editing session."""
    options = options or ReadOptions()
    origins = [_origin(path, options) for path in texts]
    found = find_model(model) if model else WORLD
    start = "world" if found == WORLD else str(found.resolve())
    project = Project(
        folder, Description(language=language, start=start) if language and texts else None
    )
    try:
        if not project.originals and project.model.exists() and model:  # after a failed first start
            shutil.rmtree(project.model)
        if model and start != project.description.start and project.model.exists():
            raise InputError(
                f"{project.model}: this project has a parser of its own already; to start anew "
                "from --model, move this folder away"
            )
        # One half of the cores for the page, and one for learning.
        torch.set_num_threads(max(1, (os.cpu_count() or 2) // 2))
        start = start if model else project.description.start
        learner = Learner(project.model, WORLD if start == "world" else Path(start), device)
        _refuse_emptied(project, learner)
        project.describe(start=start, language=language or project.description.language)
        kept = folder / "grammar.yaml"
        if grammar or kept.exists():
            learner.pipeline = learner.pipeline.with_grammar(grammar or kept)
        if grammar:
            write_lines(kept, list(read_lines(grammar)))
        own = learner.pipeline.read_options(project.description.language, options.word_characters)
        options = replace(  # the project names the sentences of plain text
            options, word_characters=own.word_characters, segmenter=own.segmenter, named=False
        )
        for path, origin in zip(texts, origins, strict=True):
            report(f"{display_name(path)}: {_take(project, path, origin, options, learner)}")
        if not project.entries:
            raise InputError(f"{folder}: the project has no sentence; give a text")
        learner.lend(glossary_of(entry.sentence for entry in project.entries))
    except BaseException:
        project.close()
        raise
    return Session(project, learner, learns)


def _refuse_emptied(project: Project, learner: Learner) -> None:
    """Refuse a project of format 1, which has no backup, if its parser shows that it had trees."""
    has_work = not all(map(project.is_untouched, project.entries))
    if learner.has_learnt and not has_work and not (project.folder / BACKUP).exists():
        raise InputError(
            f"{project.folder / TREES}: is empty, though the parser has learnt from trees; put it "
            f"back, or move {project.model} away to start anew"
        )


def _take(
    project: Project, path: Path, origin: Origin, options: ReadOptions, learner: Learner
) -> str:
    own = (project.folder / name for name in (TEXT, TREES))
    if any(file.exists() and file.samefile(path) for file in own):
        return "This is the project's own file."
    if has_read(project, origin.digest):
        return "Nothing is new."
    text = learner.pipeline.read(path, options)
    sentences = list(text)
    if sentences and sentences[0].plus:
        report(f"warning: {display_name(path)}: the project keeps only CoNLL-U's ten columns")
    if drafts := sum(map(has_guessed_tree, sentences)):
        report(
            f"{display_name(path)}: {drafts:,} sentences have a model's guesses, and open as "
            "drafts. If you have checked them all, give --checked."
        )
    return take_in(project, sentences, origin) if any(sentences) else "It has no sentence."


def _origin(path: Path, options: ReadOptions) -> Origin:
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    return Origin(f"{digest}-checked" if options.checked else digest, clean(base_name(path)))
