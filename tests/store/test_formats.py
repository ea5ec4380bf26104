"""Models, projects and files as each released format stored them. Never write them again.

tests/write_samples.py writes the samples of a new format.
"""

import re
import tarfile
from contextlib import closing

import pytest
from editing import Page
from helpers import ROOT, sample_file, unpacked
from typer.testing import CliRunner

import treegraft
from treegraft.apps.editor import project as projects
from treegraft.apps.editor.opening import open_session
from treegraft.apps.editor.project import Project
from treegraft.apps.editor.sources import has_read
from treegraft.cli import app
from treegraft.corpus import grammar, marks
from treegraft.corpus.conllu import DEPREL, HEAD, UPOS
from treegraft.corpus.files import read_conllu
from treegraft.corpus.guesses import asked_words
from treegraft.model import manifest
from treegraft.store import store
from treegraft.study.folders import folder as folders


@pytest.mark.parametrize("name", ["1/graft", "1/biaffine", "1/arcswift", "2/world"])
def test_a_stored_model_gives_the_trees_that_it_gave_then(name):
    folder = ROOT / "tests/formats" / name
    parser, expected = treegraft.load(folder), list(read_conllu(folder / "expected.conllu"))
    given = [
        s.forms if name.endswith(("graft", "world")) else [*zip(s.forms, s.tags, strict=True)]
        for s in expected
    ]
    for tokens, tree in zip(parser.parse(given), expected, strict=True):
        found = [(word["upos"], word["head"], word["deprel"]) for word in tokens]
        assert found == [*zip(tree.tags, tree.heads, tree.relations, strict=True)]


@pytest.fixture(scope="module")
def archived(tmp_path_factory):
    """`adapted` has a segmenter, lessons, glosses and bundles, and `distilled` subword vectors."""
    with tarfile.open(ROOT / "tests/formats/2/adapted.tar.xz") as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("formats"), filter="data")
    return folder


@pytest.mark.parametrize("name", ["adapted", "distilled"])
def test_a_stored_model_gives_the_words_and_columns_that_it_gave_then(archived, name):
    given, expected = (
        (archived / name / file).read_text("utf-8") for file in ("given.txt", "expected.conllu")
    )
    parsed = treegraft.load(archived / name).parse_text(given)
    written = "".join(tokens.serialize() for tokens in parsed)
    # Since then, guesses have come to be marked, and the labels in `adapted` give features.
    assert ("|Number=Plur" in written) == (name == "adapted")
    lines = re.sub(r"\|(Number=Plur|PronType=Dem)", "", written).splitlines(keepends=True)
    assert "".join(line for line in lines if not line.startswith("# guessed = ")) == expected


def test_a_stored_project_keeps_its_work(archived):
    with closing(Project(archived / "project")) as project:
        accepted, tagged, _ = project.entries
        assert [entry.status for entry in project.entries] == ["accepted", "new", "skipped"]
        assert (accepted.sentence.heads, accepted.score[1:]) == ([2, 3, 0, 2], (3, 4))
        assert tagged.sentence.tags == ["PRON", "_", "_", "_", "_"]
        assert has_read(project, "5f82127559655174")


def test_each_format_is_at_the_version_that_has_samples():
    """After raising a version, add its samples and their tests, and only then change this list."""
    versions = [each.FORMAT_VERSION for each in (manifest, store, projects, folders)]
    assert [*versions, grammar.VERSION, marks.VERSION] == [3, 3, 2, 1, 1, "1"]


@pytest.mark.parametrize("name", ["glossed", "translated"])
def test_a_model_of_format_3_gives_the_file_that_it_gave_then(tmp_path, name):
    folder = unpacked(name, tmp_path)
    parsed = treegraft.load(folder).parse_text((folder / "given.txt").read_text("utf-8"))
    expected = (folder / "expected.conllu").read_text("utf-8")
    assert "".join(tokens.serialize() for tokens in parsed) == expected


def test_a_stored_model_keeps_its_grammar_morphemes_and_word_classes(tmp_path):
    """Its lexicon has `tolu` 'dog', `-mi` PL and `sepa` 'run.POP'. POP is Polite=Form."""
    (tokens,) = treegraft.load(unpacked("glossed", tmp_path)).parse([["tolumi", "sepa", "."]])
    dogs, run, stop = tokens
    assert (dogs["feats"]["Number"], run["feats"]["Polite"]) == ("Plur", "Form")
    assert dogs["xpos"] and not stop["xpos"]


def test_a_project_of_format_2_keeps_its_work_its_grammar_and_what_it_learnt(tmp_path):
    folder = unpacked("project", tmp_path)
    with closing(open_session(folder, learns=False)) as session:
        accepted, started, *_ = entries = session.project.entries
        assert [e.status for e in entries] == ["accepted", "started", "removed", "new", "new"]
        assert accepted.sentence.heads == [2, 0, 2, 2]
        assert started.sentence.heads == [2, None, None, None, None]
        assert started.sentence.comment("note") == "Ask again"
        assert started.sentence.words[0].misc["Gloss"] == "dog-PL"
        assert session.learner.passes(accepted) > 0
        assert session.learner.pipeline.grammar.clitics == ("ka",)
        assert not session.project.missing
        Page(session, "3").edit("remove")  # which puts it back
        assert session.project.entries[2].status == "new"
    (lost,) = read_conllu(folder / "lost.conllu")
    assert (lost.forms, lost.heads) == (["We", "read", "it", "."], [2, 0, 2, 2])


def test_stored_marks_still_tell_guesses_from_given_and_corrected_cells(tmp_path):
    folder, tree = unpacked("files", tmp_path), {UPOS, HEAD, DEPREL}

    def guessed(name):
        sentence = next(read_conllu(folder / name))
        return [sentence.guessed_at(word) for word in range(len(sentence))]

    assert guessed("half.conllu")[:2] == [{HEAD, DEPREL}, tree]  # its first tag was given
    assert guessed("parsed.conllu") == [tree] * 4
    text = (folder / "parsed.conllu").read_text("utf-8")
    (folder / "edited.conllu").write_text(re.sub(r"(team\t_\t)\w+", r"\1SYM", text), "utf-8")
    assert guessed("edited.conllu") == [tree, {HEAD, DEPREL}, tree, tree]
    assert len(asked_words(next(read_conllu(folder / "suggested.conllu")))) == 5


def test_a_stored_release_can_be_followed_by_another(tmp_path):
    previous, new = unpacked("files", tmp_path) / "UD_English-Tiny", tmp_path / "UD_English-Tiny"
    trees = [sample_file("en", "dev"), sample_file("en", "test")]
    arguments = ["release", *trees, "--language=en", "--previous", previous, "--output", new]
    assert CliRunner().invoke(app, [*map(str, arguments)]).exit_code == 0
    readme = (new / "README.md").read_text("utf-8")
    assert "Contributors: Doe, Jo" in readme
    assert f"| test | {sum(1 for file in trees for _ in read_conllu(file))} |" in readme
