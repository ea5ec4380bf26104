"""`treegraft draw`. tests/apps/test_editor_page.py measures the drawing in a browser."""

import io
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from helpers import conllu_of, row, sample_file, sample_trees, sentences_in
from matplotlib.image import imread
from typer.testing import CliRunner

import treegraft
from treegraft.cli import app
from treegraft.corpus.conllu import FEATS, LEMMA
from treegraft.corpus.files import write_conllu

ODD = "\n".join(
    [
        "# sent_id = odd",
        "# text_en = <b>Bold</b>",
        "1-2\tdu\t_\t_\t_\t_\t_\t_\t_\t_",
        "1\tde\t_\tADP\t_\t_\t3\tcase\t_\tGloss=of&<i>",
        row(2, "le", "DET"),
        row(3, "</svg>\x01%&\\{_", "NOUN", 0, "root"),
        "",
        row(1, "שלום", "INTJ", 2, "discourse"),
        row(2, "עולם", "NOUN", 0, "root"),
        "",
    ]
)


def draw(*arguments):
    done = CliRunner().invoke(app, ["draw", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


@pytest.fixture
def odd(tmp_path):
    (tmp_path / "odd.conllu").write_text(ODD)
    return tmp_path / "odd.conllu"


def texts(svg, kind):
    found = svg.findall(f".//{{*}}text[@class='{kind}']")
    return [each.text for each in sorted(found, key=lambda each: float(each.get("x")))]


def test_any_words_stay_text_and_an_open_arc_is_left_out(odd):
    half_done, hebrew = ElementTree.fromstring(draw(odd, "--format=svg")).findall("{*}svg")
    assert texts(half_done, "word") == ["de", "le", "</svg>\ufffd%&\\{_"]
    assert (texts(half_done, "gloss"), texts(half_done, "token")) == (["of&<i>"], ["du"])
    assert sorted(arc.get("data-word") for arc in half_done.findall("{*}g")) == ["1", "3"]
    assert texts(hebrew, "word") == ["עולם", "שלום"]
    page = draw(odd)
    assert ("&lt;b&gt;Bold" in page, "<b>" in page, page.count('dir="rtl"><p>')) == (True, False, 1)


def test_the_differences_between_two_files(tmp_path):
    trees = sample_trees("de", "test")
    heads, tags = list(trees[1].heads), ["X", *trees[1].tags[1:]]
    word = next(word for word, head in enumerate(heads[:-1]) if head not in (0, len(heads)))
    heads[word] = len(heads)
    trees[1] = trees[1].with_tree(heads, trees[1].relations).with_tags(tags)
    write_conllu(other := tmp_path / "other.conllu", trees)
    given = sample_file("de", "test"), "--against", other, "--format=svg"
    svg = ElementTree.fromstring(draw(*given))
    marked = [svg.findall(f".//{{*}}g[@class='arc {kind}']") for kind in ("wrong", "gold")]
    assert [[arc.get("data-word") for arc in arcs] for arcs in marked] == [[str(word + 1)]] * 2
    assert texts(svg, "tag gold") == ["X"]
    assert draw(*given, "--sentence", trees[1].comment("sent_id")).count('class="tree"') == 1


def test_files_that_only_overlap_are_compared_to_the_end(tmp_path):
    trees = sample_trees("de", "test")[:6]
    names = [tree.comment("sent_id") for tree in trees]
    (respelt,) = sentences_in(
        trees[1].conllu().replace(f"\t{trees[1].forms[0]}\t", "\tAnders\t", 1)
    )
    retagged = trees[4].with_tags(["X", "X", *trees[4].tags[2:]])
    write_conllu(ours := tmp_path / "ours.conllu", trees[:5])
    write_conllu(theirs := tmp_path / "theirs.conllu", [trees[5], retagged, trees[2], respelt])
    page = draw(ours, "--against", theirs)
    assert "differ: 2 of 3. Words with other tags: 2. Sentences with other words: 1." in page
    assert re.findall(r"(\w+).conllu, and are not drawn: (\d)", page) == [
        ("ours", "2"),
        ("theirs", "1"),
    ]
    assert re.findall('<section id="(.)"', page) == ["2", "3", "5"]
    assert re.findall('href="#(.)">(?:<bdi>)?([^<]*)', page) == [
        ("2", names[1]),
        ("5", names[4]),
        ("5", "next difference"),
    ]
    svg = ElementTree.fromstring(draw(ours, "--against", theirs, "--format=svg"))
    assert (texts(svg, "word wrong"), texts(svg, "word gold")) == ([trees[1].forms[0]], ["Anders"])


def test_without_ids_sentences_are_paired_by_text_or_place(tmp_path):
    (ours := tmp_path / "ours.conllu").write_text(conllu_of("ab", "cd", "ef"))
    (theirs := tmp_path / "theirs.conllu").write_text(conllu_of("ef", "cx", "ab"))
    assert "differ: 1 of 3." in draw(ours, "--against", theirs)
    theirs.write_text(conllu_of("xy"))
    with pytest.raises(treegraft.InputError, match="has none of these sentences"):
        draw(ours, "--against", theirs)


def test_a_fault_late_in_a_file_leaves_no_page(odd):
    odd.write_text(ODD + "\n1\tshort\n")
    done = CliRunner().invoke(app, ["draw", str(odd)])
    assert (type(done.exception), done.stdout) == (treegraft.InputError, "")


def test_lemmas_and_features_that_differ_are_marked(tmp_path):
    (tree,) = sentences_in(conllu_of("ab"))
    for name, lemma, case in (("ours", "x", "Nom"), ("theirs", "y", "Acc")):
        cells = {LEMMA: ["a", lemma], FEATS: [f"Case={case}|Number=Sing", "_"]}
        write_conllu(tmp_path / name, [tree.with_columns(cells)])
    given = tmp_path / "ours", "--against", tmp_path / "theirs"
    svg = ElementTree.fromstring(draw(*given, "--morphology", "--format=svg"))
    found = [
        texts(svg, row + mark) for row in ("lemma", "feature") for mark in ("", " wrong", " gold")
    ]
    assert found == [["a"], ["x"], ["y"], ["Number=Sing"], ["Case=Nom"], ["Case=Acc"]]
    assert "differ: 0 of 1." in draw(*given)


def test_a_sentence_is_chosen_by_its_id_or_else_by_its_number(odd):
    assert draw(odd, "--sentence=1") == draw(odd, "--sentence=odd") != draw(odd, "--sentence=2")
    with pytest.raises(treegraft.InputError, match="has no sentence 7"):
        draw(odd, "--sentence=2", "--sentence=7")
    odd.write_text(ODD.replace("= odd", "= 2"))
    assert ("Bold" in draw(odd, "--sentence=2"), "שלום" in draw(odd, "--sentence=2")) == (
        True,
        False,
    )


def test_in_a_browser_wide_trees_fit_and_right_to_left_text_is_in_order(browser, tmp_path):
    (file := tmp_path / "trees.conllu").write_text(
        conllu_of(["IBM", "(", "שלום", ")", "עולם"], ["(", ")"], ["word"] * 60)
    )
    page = browser.new_page(viewport={"width": 1000, "height": 900})
    page.set_content(draw(file))
    first, last = page.locator("section p > bdi").first.evaluate(
        """text => [0, text.textContent.length - 1].map(at => {
            const range = new Range();
            range.setStart(text.firstChild, at);
            range.setEnd(text.firstChild, at + 1);
            return range.getBoundingClientRect().x;
        })"""
    )
    assert first > last

    def leans_left(bracket):
        """Whether the middle of a bracket is further left than its ends, as in `(`."""
        ink = 1 - imread(io.BytesIO(bracket.screenshot()))[..., 0]
        rows = ink[ink.sum(axis=1) > 0.3]
        centres = rows @ range(rows.shape[1]) / rows.sum(axis=1)
        return centres[len(centres) // 2] < centres[0]

    opening = page.locator(".word", has_text="(")
    assert (leans_left(opening.first), leans_left(opening.last)) == (False, True)
    wide = page.locator(".tree").last
    assert wide.bounding_box()["width"] < 1000
    page.get_by_label("full size").check()
    assert wide.bounding_box()["width"] > 2000
    if browser.browser_type.name == "chromium":  # Playwright cannot make Firefox lay out for print
        page.emulate_media(media="print")
        assert wide.bounding_box()["width"] <= 1000


@pytest.mark.skipif(not shutil.which("kpsewhich"), reason="needs pdflatex")
def test_the_latex_compiles_to_a_page_for_each_tree(odd, tmp_path):
    if subprocess.run(["kpsewhich", "tikz-dependency.sty", "environ.sty"], check=False).returncode:
        pytest.skip("needs tikz-dependency")
    (other := tmp_path / "other.conllu").write_text(ODD.replace("ADP", "X").replace("case", "mark"))
    (tmp_path / "trees.tex").write_text(draw(odd, "--format=latex", "--against", other))
    command = "pdflatex", "-halt-on-error", "-no-shell-escape", "trees.tex"
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert re.search(r"Output written .* \(2 pages", done.stdout), done.stdout[-1500:]
