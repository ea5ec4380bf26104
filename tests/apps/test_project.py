"""A project's files, under other programs' edits and later versions of its texts."""

import re
from contextlib import closing

import pytest
import udapi
from helpers import row, sentences_in

from treegraft import InputError
from treegraft.apps.editor import edits
from treegraft.apps.editor.entries import REMOVED, Entry
from treegraft.apps.editor.project import Description, Project, export
from treegraft.apps.editor.sources import Origin, take_in
from treegraft.corpus.conllu import DEPREL, FEATS, HEAD, LEMMA, MISC, UPOS
from treegraft.corpus.files import read_conllu, write_conllu
from treegraft.corpus.guesses import asking_for
from treegraft.support.files import read_lines


def block(name, words, *comments, tree=False):
    """A word may have a gloss after a slash. With `tree`, all depend on the first."""
    rows = []
    for number, word in enumerate(words.split(), 1):
        form, _, gloss = word.partition("/")
        arc = (min(number - 1, 1), "dep" if number > 1 else "root") if tree else ()
        rows.append(
            row(number, form, "X" if tree else "_", *arc)[:-1]
            + (f"Gloss={gloss}" if gloss else "_")
        )
    return "\n".join([*(f"# {c}" for c in comments), f"# sent_id = {name}", *rows, "", ""])


TREES = (
    block("a", "miru tan", tree=True)
    + block("b", "soko lem pa", tree=True)
    + block("c", "wen ko", tree=True)
)


def give(project, text, name="story.conllu"):
    return take_in(project, sentences_in(text), Origin(str(hash(text)), name))


def change(project, name, column, word, value):
    entry = project.find(name)
    project.replace([entry], [Entry(edits.with_cell(entry.sentence, word, column, value))])


def state(project):
    project.refresh()
    return [(entry.sentence.spaced_forms(), entry.status) for entry in project.entries]


@pytest.fixture
def project(tmp_path):
    with closing(Project(tmp_path, Description(language="xx", start="world"))) as project:
        yield project


@pytest.fixture
def trees(project):
    give(project, TREES)
    change(project, "c", LEMMA, 1, "mine")
    return project.folder / "trees.conllu"


def test_a_slow_rewrite_loses_nothing(project, trees):
    text, before = trees.read_text().replace("mine", "script's"), state(project)
    with trees.open("w") as script:
        for line in text.splitlines(keepends=True)[:-2]:
            script.write(line)
            script.flush()
            with pytest.raises(InputError):
                project.refresh()
                change(project, "a", LEMMA, 1, "too early")
        script.write("".join(text.splitlines(keepends=True)[-2:]))
    assert (state(project), trees.read_text(), project.missing) == (before, text, [])
    change(project, "a", LEMMA, 1, "later")
    assert [tree.column(LEMMA)[0] for tree in read_conllu(trees)] == ["later", "_", "script's"]


@pytest.mark.parametrize("put_back", [True, False])
def test_a_tree_that_another_program_dropped_is_the_users_to_decide_on(project, trees, put_back):
    write_conllu(trees, list(read_conllu(trees))[:2])
    project.refresh()
    project.settle(put_back)
    assert state(project)[2] == ("wen ko", "accepted" if put_back else "new")
    assert "mine" in (trees if put_back else project.folder / "lost.conllu").read_text()


@pytest.mark.parametrize("name", ["trees.conllu", "text.conllu"])
@pytest.mark.parametrize("is_gone", [True, False])
def test_a_project_that_has_lost_a_file_does_not_open_as_new(project, trees, name, is_gone):
    project.close()
    path = project.folder / name
    path.unlink() if is_gone else path.write_text("")
    with pytest.raises(InputError, match=f"{name}: is gone or empty"):
        Project(project.folder)


def test_renamed_joined_and_split_trees_are_not_doubled(project, trees):
    a, b, c = read_conllu(trees)
    halves = [
        s.with_comments({"sent_id": f"c{n}"}) for n, s in enumerate(edits.split_sentence(c, 2))
    ]
    write_conllu(trees, [edits.join_sentences(a, b).with_comments({"sent_id": "b"}), *halves])
    assert ([words for words, _ in state(project)], project.missing) == (
        ["miru tan soko lem pa", "wen", "ko"],
        [],
    )


def test_a_round_trip_through_udapi_changes_nothing(project, trees):
    give(project, block("d", "ema ro tu"), "more.conllu")
    change(project, "d", HEAD, 1, "2")
    before = [(entry.own.rows(), entry.status) for entry in project.entries]
    udapi.Document(str(trees)).store_conllu(str(trees))
    assert "\t0\t_\t" in trees.read_text()
    project.refresh()
    assert [(entry.own.rows(), entry.status) for entry in project.entries] == before


def test_an_edit_keeps_the_files_permissions_and_link_and_the_users_other_files(project, trees):
    real = trees.rename(trees.with_name("elsewhere.conllu"))
    trees.symlink_to(real)
    real.chmod(0o600)
    (theirs := trees.with_name(".thesis.partial")).touch()
    project.close()
    with closing(Project(project.folder)) as again:
        change(again, "a", LEMMA, 1, "new")
    modes = {path.stat().st_mode & 0o777 for path in (real, trees.with_name(".trees.backup"))}
    assert (trees.is_symlink(), modes, "new" in real.read_text(), theirs.exists()) == (
        True,
        {0o600},
        True,
        True,
    )


def test_another_text_keeps_a_sentence_that_is_spelt_like_one_of_the_first(project):
    give(project, block(1, "ai/yes", "newdoc id = A") + block(2, "miru tan"))
    said = give(project, block(1, "ai/ouch", "newdoc id = B"), "other.conllu")
    assert (said, [e.sentence.column(MISC)[0] for e in project.entries]) == (
        "New sentences: 1.",
        ["Gloss=yes", "_", "Gloss=ouch"],
    )


def test_a_later_version_brings_glosses_trees_and_spellings_and_the_work_stays(project):
    give(
        project,
        block(1, "miru tan") + block(2, "soko lem/eat") + block(3, "wenaku ko") + block(4, "pa"),
    )
    change(project, "2", UPOS, 1, "PRON")
    change(project, "3", DEPREL, 2, "root")
    later = (
        block(1, "miru tan", tree=True)
        + block(2, "soko/I lem/drink", tree=True)
        + block(3, "wenakku ko")
    )
    said = give(project, later + block(5, "ema ro"))
    assert said == (
        "New sentences: 1. Updated: 3. "
        "Sentences that differ from your work, in which yours stays: 1. "
        "No longer in the file, but still in the project: 1."
    )
    assert state(project) == [
        ("miru tan", "accepted"),
        ("soko lem", "accepted"),
        ("wenakku ko", "started"),
        ("pa", "new"),
        ("ema ro", "new"),
    ]
    second = project.find("2").sentence
    assert (second.tags, second.column(MISC)) == (["PRON", "X"], ["Gloss=I", "Gloss=drink"])
    assert give(project, later + block(5, "ema ro")).startswith("No longer")


def test_a_removed_sentence_stays_away_and_can_be_put_back(project, trees):
    entry = project.find("c")
    project.replace([entry], [Entry(entry.sentence.with_comments({REMOVED: "yes"}))])
    give(project, TREES + block("d", "ema"))
    project.close()
    with closing(Project(project.folder)) as again:
        assert [status for _, status in state(again)] == ["accepted", "accepted", "removed", "new"]
        assert len(export(again.folder)[0]) == len(list(read_conllu(trees))) == 2
        again.replace([again.find("c")], [entry])
    assert "mine" in trees.read_text()


@pytest.mark.parametrize("language", ["English", "Chinese", "Japanese", "French"])
def test_one_edit_changes_no_other_byte_of_a_real_treebank(shared, project, language):
    path = max(shared.glob(f"data/**/UD_{language}-*/*-test.conllu*"))
    blocks = "\n".join(read_lines(path)).strip().split("\n\n")
    blocks = [
        each + "\n\n" for n, each in enumerate(blocks) if n < 300 or re.search(r"\n\d+\.1\t", each)
    ]
    give(project, "".join(blocks))
    change(project, project.entries[-1].name, LEMMA, 1, "changed")
    blocks[-1] = re.sub(r"(?m)^(1\t[^\t]+\t)[^\t]+", r"\1changed", blocks[-1])
    assert "".join(tree.conllu() for tree in export(project.folder)[0]) == "".join(blocks)


@pytest.mark.parametrize("later", ["miru soko lem tan", "miru tan soko wiiii"])
def test_a_later_version_with_other_words_changes_no_tree_and_says_so(project, later):
    give(project, block(1, "miru tan soko lem", tree=True))
    change(project, "1", LEMMA, 4, "mine")
    before = project.find("1").sentence.rows()
    assert "yours stays: 1" in give(
        project, block(1, later, tree=True).replace("\tdep\t", "\tobj\t")
    )
    assert project.find("1").sentence.rows() == before


def test_after_a_word_is_split_comments_still_come_in_and_refused_arcs_are_counted(project):
    give(project, block(1, "miru tanko", tree=True))
    entry = project.find("1")
    project.replace(
        [entry], [Entry(edits.split_word(entry.sentence, 2, "tan ko", multiword=False))]
    )
    said = give(
        project, block(1, "miru tanko", "text_en = Go!", tree=True).replace("\tdep\t", "\tobj\t")
    )
    assert ("yours stays: 1" in said, project.find("1").sentence.comment("text_en")) == (
        True,
        "Go!",
    )


def test_a_plainer_version_of_a_text_takes_nothing_away(project):
    give(
        project, block(1, "miru/dog tan", "text_en = Dogs.").replace("miru\t_\t_", "miru\t_\tNOUN")
    )
    give(project, block(1, "miru tan/run"))
    sentence = project.find("1").sentence
    assert (sentence.tags, sentence.column(MISC), sentence.comment("text_en")) == (
        ["NOUN", "_"],
        ["Gloss=dog", "Gloss=run"],
        "Dogs.",
    )


def test_joining_and_splitting_check_nothing_and_keep_a_star():
    guessed = [frozenset({UPOS, HEAD, DEPREL})] * 2
    first, second = (
        asking_for(s.with_guessed(guessed), [0])
        for s in sentences_in(
            block(1, "a b", "grammatical = no", tree=True) + block(2, "c d", tree=True)
        )
    )
    first = first.with_columns({FEATS: ["Case=Nom", "_"]})
    (joined,) = sentences_in(edits.join_sentences(first, second).conllu())
    assert (joined.open_cells(UPOS), joined.open_cells(FEATS)) == (
        [True] * 4,
        [False, False, True, True],
    )
    assert [half.comment("grammatical") for half in edits.split_sentence(joined, 3)] == ["no", "no"]
