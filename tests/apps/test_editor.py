"""The editor's project and API. tests/apps/test_editor_page.py has the page."""

import errno
import gc
import mimetypes
import os
import random
import shutil
from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace

import pytest
from editing import Page
from helpers import ROOT, is_tree, row, sample_trees, sentences_in
from typer.testing import CliRunner
from udtools import Validator

import treegraft
from treegraft import InputError
from treegraft.apps.editor import edits
from treegraft.apps.editor.address import token_of, write_page
from treegraft.apps.editor.opening import open_session
from treegraft.apps.editor.project import Description, Project
from treegraft.apps.editor.sources import Origin, take_in
from treegraft.cli import app as command
from treegraft.corpus.conllu import DEPREL, FEATS, HEAD, LEMMA, MISC
from treegraft.corpus.files import read_conllu, write_conllu
from treegraft.corpus.glossary import lend_glosses
from treegraft.corpus.guesses import without_guesses
from treegraft.corpus.surface import text_of
from treegraft.corpus.trees import obstacles
from treegraft.model.components.base import Component
from treegraft.model.folder import bundle
from treegraft.model.nn.transformer.words import Transformer
from treegraft.reading.source import ReadOptions
from treegraft.support.files import read_json, write_json

TEXT = "The cat sat. A dog can't run.\nIt is du jour.\n"


@pytest.fixture
def visit(tagging_model, tmp_path):
    (text := tmp_path / "text.txt").write_text(TEXT)

    def visit(texts=(text,), learns=False, model=tagging_model):
        return closing(open_session(tmp_path / "project", texts, "xx", model, learns=learns))

    return visit


@pytest.fixture
def page(visit):
    with visit() as session:
        yield Page(session)


def test_random_edits_keep_the_text_and_leave_a_tree_that_can_be_completed():
    rng, made = random.Random(0), Counter()
    for tree in sample_trees("fr", "dev")[:15]:
        sentence = tree
        for _ in range(25):
            word, other = rng.randint(1, len(sentence)), rng.randint(0, len(sentence))
            form, label = sentence.forms[word - 1], rng.choice(["obj", "root", ""])
            steps = [
                (edits.with_cell, word, HEAD, str(other)),
                (edits.with_cell, word, HEAD, ""),
                (edits.with_cell, word, DEPREL, label),
                (edits.split_word, word, f"{form[:1]} {form[1:]}", rng.random() < 0.5),
                (edits.join_words, word),
                (lambda s, w=word: edits.join_sentences(*edits.split_sentence(s, w)),),
            ]
            step, *arguments = rng.choice(steps)
            with suppress(InputError):
                sentence = step(sentence, *arguments)
                made[step.__name__] += 1
                if step is edits.with_cell and arguments[2]:
                    assert sentence.column(arguments[1])[word - 1] == arguments[2]
            assert (text_of(sentence), list(obstacles(sentence))) == (text_of(tree), [])
            assert sentence.comment("sent_id") == tree.comment("sent_id")
    assert (len(made), min(made.values()) >= 10) == (4, True), "some kind of edit is always refused"


def test_words_are_cut_and_joined_with_their_arcs_and_glosses():
    rows = [row(1, "du", "ADP", 2, "case")[:-1] + "Gloss=of", row(2, "pain", "NOUN", 0, "root")]
    (sentence,) = sentences_in("\n".join([*rows, row(3, "s", "X", 2, "dep")[:-1] + "Gloss=PL"]))
    expanded = edits.split_word(sentence, 1, "de le", multiword=True)
    assert (expanded.lines[1][:7], expanded.heads) == ("1-2\tdu\t", [3, None, 0, 3])
    assert edits.join_words(expanded, 1).forms == sentence.forms
    cut = edits.split_word(sentence, 2, "pa in", multiword=False)
    assert (cut.column(MISC)[1:3], cut.heads) == (["SpaceAfter=No", "_"], [2, 0, None, 2])
    joined = edits.join_words(edits.join_words(sentence, 1), 1)
    assert (joined.forms, joined.column(MISC)) == (["du pain s"], ["Gloss=of-PL"])
    with pytest.raises(InputError, match="would change the text"):
        edits.split_word(sentence, 1, "de le", multiword=False)
    typed = edits.with_cell(sentence, 2, FEATS, " Number = Sing  Case=Nom ")
    assert typed.column(FEATS)[1] == "Case=Nom|Number=Sing"


def test_an_edit_loses_no_comment():
    def noted(*comments):
        return sentences_in("\n".join([*(f"# {each}" for each in comments), row(1, "a", "X")]))[0]

    first = noted("text = A!", "text_en = One.", "note = 1", "note = 2")
    typed = edits.with_cell(first, 1, LEMMA, "e\u0301\t\nb")
    assert (typed.lines[:4], typed.column(LEMMA)) == (first.lines[:4], ["\xe9 b"])
    joined = edits.join_sentences(first, noted("text_en = Two.", "note = 3", "note = 4"))
    assert joined.lines[1:-2] == ["# text_en = One. Two.", *(f"# note = {n}" for n in "1234")]


def test_a_word_that_is_its_own_head_can_be_edited():
    (sentence,) = sentences_in(row(1, "a", "X", 1, "dep"))
    assert edits.with_cell(sentence, 1, HEAD, "0").heads == [0]


def test_only_the_annotators_cells_are_saved_and_the_rest_is_parsed_around_them(page):
    view = page.edit("head", 1, "4")
    assert (view["cells"]["head"][0], is_tree(list(map(int, view["cells"]["head"])))) == ("4", True)
    (saved,) = read_conllu(page.trees)
    assert (saved.heads, {*saved.relations, *saved.tags}) == ([4, None, None, None], {"_"})
    labels = [share for _, share in view["choices"]["deprel"][0]]
    assert (labels == sorted(labels, reverse=True), round(sum(labels), 1)) == (True, 1)


def test_the_export_is_valid_and_has_the_trees_as_they_were_shown(page, tmp_path):
    first = page.view["cells"]
    page.edit("head", 1, "2" if first["head"][0] != "2" else "3")
    shown = page.view["cells"]
    page.edit("accept")
    page.go("2")
    page.edit("skip")
    assert "treegraft_guess" not in page.trees.read_text()  # the parser may know better by then
    done = CliRunner().invoke(
        command, ["annotate", "--project", str(page.trees.parent), "--export"]
    )
    assert done.stdout == page.get("export.conllu").text
    (tree,) = sentences_in(done.stdout)
    assert (tree.column(HEAD), tree.relations, tree.tags) == (
        shown["head"],
        shown["deprel"],
        shown["upos"],
    )
    assert [line for line in tree.lines if line[0] == "#"] == [
        "# sent_id = 1",
        "# text = The cat sat.",
    ]
    (tmp_path / "export.conllu").write_text(done.stdout)
    assert Validator(lang="ud", level=2, output=None).validate_files(
        [str(tmp_path / "export.conllu")]
    )
    arcs = [list(zip(cells["head"], cells["deprel"], strict=True)) for cells in (first, shown)]
    progress = page.progress()
    assert progress["scores"] == [[sum(map(tuple.__eq__, *arcs)), 4]]
    assert progress["counts"] == {"accepted": 1, "skipped": 1, "new": 1}


def test_sentences_that_are_cut_and_joined_keep_their_place_in_a_later_visit(visit):
    with visit() as session:
        page = Page(session)
        page.edit("join_sentences")
        page.edit("split_sentence", 3)
    with visit() as session:
        texts = [(entry.name, text_of(entry.sentence)) for entry in session.entries()]
    assert texts == [("1", "The cat"), ("1-2", "sat. A dog can't run."), ("3", "It is du jour.")]


def test_undo_goes_back_step_by_step(page):
    states = []
    for edit in [("upos", 1, "X"), ("join_sentences",), ("split_word", 2, "c at"), ("accept",)]:
        states.append(page.trees.read_text())
        page.edit(*edit)
    while states:
        assert page.post("undo").json["id"] == "1"
        assert page.trees.read_text() == states.pop()
    assert "nothing to undo" in page.post("undo").text


def test_a_second_tab_cannot_overwrite_an_edit_and_a_second_server_cannot_start(page, visit):
    other = Page(page.session)
    page.edit("upos", 1, "X")
    assert other.send("accept").status_code == 409
    assert other.go("1")["cells"]["upos"][0] == "X"
    with pytest.raises(InputError, match="has it open"):
        visit()


def test_on_a_full_disk_an_edit_is_refused_and_the_earlier_ones_stay(page, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    page.edit("upos", 1, "X")
    before = page.trees.read_text()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        answer = page.send("upos", 2, "X")
    assert (answer.status_code, answer.text) == (
        507,
        "That was not saved: No space left on device.\n",
    )
    assert (page.trees.read_text(), page.go("1")["fixed"]["upos"][:2]) == (before, [True, False])
    assert page.edit("upos", 2, "X")["fixed"]["upos"][:2] == [True, True]


def test_what_another_program_does_to_the_trees_is_kept(page):
    page.edit("accept")
    (tree,) = read_conllu(page.trees)
    cycle = tree.with_tree([2, 1, 0, 3], tree.relations)
    write_conllu(page.trees, [sentences_in(row(1, "New", "X", 0, "root"))[0], cycle])
    assert page.send("upos", 1, "X").status_code == 409
    assert page.go("1")["problems"] == [[1, "the heads form a cycle through word 1"]]
    assert "not a whole tree yet" in page.send("accept").text
    page.edit("head", 2, "3")
    trees = [(tree.spaced_forms(), tree.heads) for tree in read_conllu(page.trees)]
    assert trees == [("The cat sat .", [2, 3, 0, 3]), ("New", [0])]


def test_trees_that_are_gone_or_would_lose_something_are_left_alone(page):
    page.edit("accept")
    folder, saved = page.trees.parent, page.trees.read_text()
    moved = folder.rename(folder.with_name("moved"))
    assert ("trees.conllu is gone" in page.send("skip").text, folder.exists()) == (True, False)
    moved.rename(folder)
    more = "# global.columns = ID FORM MINE\n1\ta\tb\n"
    for text, message in ((f"# mine\n\n{saved}", ":1: this comment"), (more, "ten columns")):
        page.trees.write_text(text)
        assert (message in page.send("skip").text, page.trees.read_text()) == (True, text)


def test_another_projects_notes_do_not_count(tmp_path):
    notes = "# text = B!", "# treegraft_covers = 1"
    text = "\n".join([row(1, "a", "_"), "", *notes, row(1, "b", "X", 0, "root")])
    with closing(Project(tmp_path, Description(language="xx", start="world"))) as project:
        take_in(project, sentences_in(text), Origin("digest", "other.conllu"))
    with closing(Project(tmp_path)) as project:
        assert [entry.sentence.comment("text") for entry in project.entries] == ["a", "B!"]


def test_trees_and_further_texts_are_added_once(visit, tmp_path, capsys):
    write_conllu(trees := tmp_path / "trees.conllu", sample_trees("de", "dev")[:2])
    with visit([trees, trees]) as session:
        assert list(map(text_of, read_conllu(Page(session).trees))) == list(
            map(text_of, read_conllu(trees))
        )
    (longer := tmp_path / "longer.txt").write_text(TEXT + "The cat sat.\n")
    with visit([trees, tmp_path / "text.txt", longer]) as session:
        assert [entry.status for entry in session.entries()] == ["accepted"] * 2 + ["new"] * 4
    assert "longer.txt: New sentences: 1." in capsys.readouterr().err


def test_interlinear_text_comes_with_its_glosses_and_translation(visit):
    with visit([ROOT / "tests/interlinear/story.flextext"]) as session:
        view = Page(session).view
    assert ('class="gloss"' in view["svg"], len(view["translations"]) > 0) == (True, True)


class Guesser(Component):
    """A component that guesses glosses, as the lexicon from translations does."""

    name, load, save = "guesser", None, None

    def prepare(self, sentence):
        return lend_glosses(sentence, {"cat": "feline", "The": "DEF", "dog": "hound"})


def test_a_models_glosses_are_shown_as_guesses_and_never_saved(page, monkeypatch):
    monkeypatch.setattr("treegraft.model.pipeline.in_order", list)  # which knows only our kinds
    learner = page.session.learner
    learner.pipeline = replace(learner.pipeline, components=[Guesser()])
    view = page.go("1")
    assert (view["glosses"][:3], view["lent"][:3]) == (["DEF", "feline", ""], [True, True, False])
    assert view["svg"].count('class="gloss lent"') == 2
    view = page.edit("gloss", 2, "puss")
    assert (view["glosses"][:2], view["lent"][:2]) == (["DEF", "puss"], [True, False])
    page.edit("accept")
    for text in page.trees.read_text(), page.get("export.conllu").text:
        assert "Gloss=puss" in text
        assert "DEF" not in text
        assert "GlossLent" not in text


def test_a_gloss_is_lent_to_the_other_sentences_at_once(visit, tmp_path):
    (text := tmp_path / "twice.txt").write_text("The cat sat. A cat ran.\n")
    with visit([text]) as session:
        page = Page(session)
        page.edit("gloss", 2, "puss")
        assert (page.go("2")["glosses"][1], page.view["lent"][1]) == ("puss", True)
        page.post("undo")
        assert page.go("2")["glosses"][1] == ""


def test_the_parser_learns_and_goes_on_in_the_next_visit(visit, tagging_model, tmp_path):
    """From a bundled model, whose transformer is nowhere else."""
    start = shutil.copytree(tagging_model, tmp_path / "start")
    member = read_json(start / "member-1.json")
    transformer = shutil.copytree(member["settings"]["transformer"], tmp_path / "transformer")
    member["settings"]["transformer"] = str(transformer)
    write_json(start / "member-1.json", member)
    (start / "checksums.json").unlink()
    bundle(start)
    shutil.rmtree(transformer)
    with visit(learns=True, model=start) as session:
        page = Page(session)
        word = next(n for n, head in enumerate(page.view["cells"]["head"], 1) if head != "0")
        assert page.edit("deprel", word, "det:mine")["fixed"]["head"][word - 1]
        page.edit("accept")
        progress = page.progress()
        assert (progress["learnt"], progress["trouble"]) == (1, "")
        assert "det:mine" in dict(page.go("2")["choices"]["deprel"][0])
        # The first round's are frozen, and so not listed.
        copies = sum(type(each) is Transformer for each in gc.get_objects())
        assert (session.background.rounds > 2, copies) == (True, 1)
        (tree,) = treegraft.load(session.project.model).parse([page.view["forms"]])
        assert [str(word["head"]) for word in tree] == page.view["cells"]["head"]
    with visit(learns=True, model=start) as session:
        assert (Page(session).progress()["learnt"], session.background.rounds) == (1, 0)
    (session.project.model / "member-1.safetensors").write_text("")
    with pytest.raises(InputError, match=r"damaged.* learns your trees anew"):
        visit(model=start)


@pytest.mark.parametrize("headers", [{"Origin": "http://other.example"}, {"Host": "other.example"}])
def test_another_site_can_neither_read_nor_change_it(page, headers):
    assert page.send("accept", headers=headers).status_code == 403
    assert page.client.get("/secret/export.conllu", headers=headers).status_code == 403
    assert page.trees.read_text() == ""


def test_without_the_token_nothing_is_served(page):
    for path in ("/", "/export.conllu", "/api/sentence", "/secrets/", "/secret", "//"):
        assert page.client.get(path).status_code == 403


def test_the_token_is_private_and_outlives_a_restart_unless_others_could_read_it(tmp_path):
    token = token_of(tmp_path)
    page = write_page(tmp_path, f"http://127.0.0.1:1/{token}/")
    assert (page.stat().st_mode & 0o777, token_of(tmp_path)) == (0o600, token)
    page.chmod(0o644)
    assert token_of(tmp_path) != token


def test_scripts_are_served_as_scripts_whatever_the_system_calls_them(page):
    mimetypes.add_type("text/plain", ".js")
    with closing(Page(page.session).get("static/editor.js")) as answer:
        assert answer.mimetype == "text/javascript"


def test_a_models_trees_open_as_drafts_unless_they_are_said_to_be_checked(tagging_model, tmp_path):
    parsed = list(treegraft.load(tagging_model).annotate([sample_trees()[0].words_only()]))
    parsed[0] = parsed[0].with_tree(sample_trees()[0].heads, sample_trees()[0].relations)
    write_conllu(path := tmp_path / "parsed.conllu", parsed)
    with closing(
        open_session(tmp_path / "p", [path], "xx", tagging_model, learns=False)
    ) as session:
        page = Page(session)
        assert (page.view["status"], page.view["cells"]["head"]) == ("new", parsed[0].column(HEAD))
        assert "nothing to export" in page.get("export.conllu").text
        page.edit("accept")
        (tree,) = sentences_in(page.get("export.conllu").text)
        assert (tree.heads, tree.guessed, set(tree.column(LEMMA))) == (parsed[0].heads, (), {"_"})
    options = ReadOptions(checked=True)
    with closing(
        open_session(tmp_path / "q", [path], "xx", tagging_model, options, learns=False)
    ) as session:
        assert Page(session).view["status"] == "accepted"


def test_lemmas_and_features_are_the_annotators_only_where_they_said_so(page):
    def saved():
        return without_guesses(next(read_conllu(page.trees)))

    view = page.edit("feats", 2, "Case=Nom")
    assert (saved().column(FEATS), view["fixed"]["feats"]) == (
        ["_", "Case=Nom", "_", "_"],
        [False, True, False, False],
    )
    assert page.edit("feats", 2, "")["cells"]["feats"][1] == "_"
    page.edit("lemma", 1, "_")
    page.edit("lemma", 2, "null")
    page.edit("accept")
    assert saved().column(LEMMA) == ["_", "null", "_", "_"]
    shown = page.view["cells"]
    page.edit("accept_all")
    assert (saved().column(LEMMA), saved().column(FEATS)) == (
        ["_", "null", *shown["lemma"][2:]],
        shown["feats"],
    )
    assert "Treegraft" not in page.get("export.conllu").text


def test_an_edit_that_takes_a_tree_out_of_the_export_says_so(page):
    heads = page.edit("accept")["cells"]["head"]
    word = next(n for n, head in enumerate(heads, 1) if head != "0")
    page.edit("head", int(heads[word - 1]), str(word))
    assert (page.view["status"], "Accept the tree again" in page.notice) == ("started", True)


def test_typos_are_listed_as_problems(page):
    page.edit("upos", 1, "nuon")
    page.edit("feats", 2, "case=nom")
    word = next(n for n, head in enumerate(page.view["cells"]["head"], 1) if head != "0")
    problems = " ".join(why for _, why in page.edit("deprel", word, "nsbuj")["problems"])
    assert [text in problems for text in ("'NOUN'?", "'nsubj'?", "'case=nom'")] == [True] * 3
    assert page.get("api/search", status="odd").json["total"] == 1


def test_glosses_and_notes_are_edited_and_a_clitic_takes_its_gloss():
    misc = "Gloss=dog-PL=TOP|MSeg=kavu-li=ni|MGloss=dog-PL=TOP"
    (sentence,) = sentences_in(row(1, "Kavulini", "NOUN", 0, "root")[:-1] + misc)
    split = edits.split_word(sentence, 1, "Kavuli ni", multiword=True)
    assert [(m["Gloss"], m["MSeg"]) for m in split.attributes(MISC)] == [
        ("dog-PL", "kavu-li"),
        ("TOP", "ni"),
    ]
    assert (
        edits.with_gloss(split, 1, "wild dog-PL").column(MISC)[0]
        == "Gloss=wild.dog-PL|MSeg=kavu-li|MGloss=wild.dog-PL"
    )
    (spaced,) = sentences_in(row(1, "next door"))
    with pytest.raises(InputError, match="cannot have a space"):
        edits.split_word(spaced, 1, "next door", multiword=True)


def test_a_translation_stays_true_when_its_sentence_is_split_and_documents_stay_apart():
    (sentence,) = sentences_in(
        "\n".join(["# newdoc id = a", "# text_en = A b.", row(1, "a"), row(2, "b")])
    )
    first, second = edits.split_sentence(sentence, 2)
    assert [
        (s.comment("text_en"), s.comment("text_en_of_both_halves")) for s in (first, second)
    ] == [(None, "A b.")] * 2
    with pytest.raises(InputError, match="another document"):
        edits.join_sentences(second, first)


def test_an_edit_keeps_the_enhanced_graph_and_the_order_of_misc():
    rows = [
        "1 Al _ PROPN _ _ 2 nsubj 2:nsubj SpaceAfter=No|Z=1",
        "2 ran _ VERB _ _ 0 root 0:root Z=2|A=1",
        "3 Bo _ PROPN _ _ 2 conj 3.1:nsubj _",
        "3.1 ran _ VERB _ _ _ _ 2:conj _",
    ]
    (sentence,) = sentences_in(
        "\n".join(["# text = Alran Bo", *(r.replace(" ", "\t") for r in rows)])
    )
    assert edits.with_cell(sentence, 2, LEMMA, "run").conllu() == sentence.conllu().replace(
        "2\tran\t_", "2\tran\trun"
    )
    split = edits.split_word(sentence, 1, "A l", multiword=False)
    assert [line.split("\t")[::8] for line in split.lines[1:]] == [
        ["1", "3:nsubj"],
        ["2", "_"],
        ["3", "0:root"],
        ["4", "4.1:nsubj"],
        ["4.1", "3:conj"],
    ]


def test_each_tab_undoes_its_own_edits_and_a_restart_loses_none(visit):
    with visit() as session:
        first, second = Page(session), Page(session, "2", tab="second")
        first.edit("upos", 1, "X")
        second.edit("upos", 1, "SYM")
        assert first.post("undo").json["notice"] == "Undone: upos, in sentence 1."
        assert [tree.tags[0] for tree in read_conllu(first.trees)] == ["SYM"]
    with visit() as session:
        later = Page(session)
        later.view = second.view
        assert later.edit("accept")["status"] == "accepted"


def test_a_failed_first_start_decides_nothing(visit, tagging_model, tmp_path):
    (bad := tmp_path / "bad.conllu").write_text("1\ta\n")
    with pytest.raises(InputError, match="columns"):
        open_session(tmp_path / "project", [bad], "yy", tagging_model)
    with visit() as session:
        assert session.project.description.language == "xx"
