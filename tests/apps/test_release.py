"""`treegraft release`, with UD's validator and UD's checklist as the judges."""

import re
from datetime import date
from unicodedata import normalize

import pytest
from helpers import ROOT, row, sample_trees, sentences_in
from typer.testing import CliRunner

import treegraft
from treegraft.apps.release import validation
from treegraft.apps.release.consistency import inconsistencies
from treegraft.apps.release.metadata import Metadata, next_release
from treegraft.apps.release.selection import Document
from treegraft.apps.release.split import split_of
from treegraft.cli import app
from treegraft.corpus.confidence import Confidence
from treegraft.corpus.conllu import DEPREL, FEATS, HEAD, LEMMA, MISC, UPOS
from treegraft.corpus.files import read_conllu, write_conllu
from treegraft.corpus.sentence import Sentence
from treegraft.reading.formats import read

ABOUT = (
    "--license=cc-by-sa-4.0",
    "--genre=spoken",
    "--contributor=Ama, Ana",
    "--contact=a@b.example",
)


def tree(name, form="kavuli", tag="NOUN", relation="nsubj", comments=()):
    lines = [*comments, *([f"# sent_id = {name}"] if name else [])]
    lines += [row(1, form, tag, 2, relation), row(2, "sorinta", "VERB", 0, "root")]
    return sentences_in("\n".join(lines))[0]


def guessing(sentence, *columns):
    return sentence.with_guessed([frozenset(columns)] * len(sentence))


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Release lists of trees or paths. Returns the folder, its test set and the whole report."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(validation, "find_spec", lambda name: None)  # it takes a while to load

    def run(*sources, options=(), output="UD_Tavi-Tales", language="apy"):
        files = [f"in{n}.conllu" if isinstance(s, list) else s for n, s in enumerate(sources)]
        for file, source in zip(files, sources, strict=True):
            if isinstance(source, list):
                write_conllu(tmp_path / file, source)
        arguments = ["release", *files, "--language", language, "--output", output, *options]
        done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == 0, done.output
        (test,) = (tmp_path / output).glob("*-ud-test.conllu")
        report = (tmp_path / output / "not-to-release/report.txt").read_text()
        return tmp_path / output, list(read_conllu(test)), report

    return run


@pytest.fixture
def validator(release, monkeypatch):
    pytest.importorskip("udtools")
    monkeypatch.setattr(validation, "find_spec", lambda name: True)


def listed(report, title):
    return re.search(rf"(?m)^{re.escape(title)}.*\n((?:  .*\n)+)", report)[1].split("\n")[:-1]


def test_the_folder_meets_the_checklist(release, validator):
    trees = sample_trees("de", "test")
    folder, test, report = release(trees, options=ABOUT, language="DEU")
    assert {path.name for path in folder.iterdir()} == {
        "README.md",
        "LICENSE.txt",
        "CONTRIBUTING.md",
        "de_tales-ud-test.conllu",
        "not-to-release",
    }
    assert [each.rows() for each in test] == [each.rows() for each in trees]
    assert re.search("passes (level [34] of|all) 5", report) and "Before you send" not in report
    assert "licenses/by-sa/4.0/" in (folder / "LICENSE.txt").read_text()
    readme = (folder / "README.md").read_text()
    sections = dict(re.findall(r"(?ms)^# (\w+)\n(.*?)(?=^# |^<pre>)", readme))
    assert list(sections) == ["Summary", "Introduction", "Acknowledgments", "Changelog"]
    assert 40 <= len(sections["Summary"].strip()) <= 500
    assert re.search(rf"test \| {len(trees)} \| .* \| {sum(map(len, trees)):,} ", readme)
    block = re.search(
        r"\n=== Machine-readable metadata \(DO NOT REMOVE!\) =+\n([^=]*)\n=+\n</pre>\n$", readme
    )
    fields = dict(line.split(": ") for line in block[1].split("\n"))
    assert re.fullmatch(r"UD v2\.\d+", fields.pop("Data available since"))
    for key, column in (("Lemmas", 2), ("UPOS", 3), ("XPOS", 4), ("Features", 5), ("Relations", 7)):
        is_blank = {cells[column] for each in trees for cells in each.rows()} == {"_"}
        assert fields.pop(key) == ("not available" if is_blank else "manual native")
    assert fields == {
        "License": "CC BY-SA 4.0",
        "Includes text": "yes",
        "Parallel": "no",
        "Genre": "spoken",
        "Contributors": "Ama, Ana",
        "Contributing": "here",
        "Contact": "a@b.example",
    }


def test_real_glossed_apalai_passes_level_3(release, validator, shared):
    parser = treegraft.load(ROOT / "tests/formats/2/world")
    parser.annotator.valid_trees = True  # its trees stand in for a linguist's
    trees = list(parser.annotate(read(shared / "data/interlinear/apalai.flextext.xz")))
    _, test, report = release(trees, options=[*ABOUT, "--checked"], output="UD_Apalai-Stories")
    assert [each.forms for each in test] == [each.forms for each in trees]
    assert re.search("passes (level [34] of|all) 5", report) and "Before you send" not in report


def test_only_checked_trees_go_in_and_no_guessed_cell(release):
    lemmas = tree("lemmas").with_columns(
        {LEMMA: ["mine", "guess"], FEATS: ["Case=Nom", "Mood=Ind"]}
    )
    trees = [
        guessing(tree("guessed", comments=["# newdoc id = tale", "# newpar"]), HEAD, DEPREL),
        lemmas.with_guessed([frozenset(), frozenset({LEMMA, FEATS})]),
        tree("one-tag").with_guessed([frozenset({UPOS}), frozenset()]),
        tree("open").with_tree([None, 0], ["_", "root"]),
        tree("cycle").with_tree([2, 1], ["dep", "dep"]),
        tree("starred", comments=["# grammatical = no"]),
        tree("scored").with_confidence(Confidence([0.5, 0.5], [0.5, 0.5])),
    ]
    folder, test, report = release(trees)
    assert [each.comment("sent_id") for each in test] == ["lemmas", "scored"]
    assert (test[0].column(LEMMA), test[0].column(FEATS)) == (["mine", "_"], ["Case=Nom", "_"])
    assert test[0].comments[:2] == ["# newdoc id = tale", "# newpar"]
    assert not re.search("(?i)guess|conf", (folder / "apy_tales-ud-test.conllu").read_text())
    assert listed(report, "Left out: has a parser's") == [
        "  guessed (in0.conllu)",
        "  one-tag (in0.conllu)",
    ]
    assert listed(report, "Left out: a word lacks") == ["  open (in0.conllu)"]
    assert listed(report, "Left out: its arcs") == ["  cycle (in0.conllu)"]
    assert listed(report, "Columns in which") == ["  LEMMA: 1", "  FEATS: 1"]
    _, test, _ = release(trees, options=["--checked"], output="all")
    assert (len(test), test[1].column(LEMMA)) == (4, ["mine", "guess"])
    with pytest.raises(treegraft.InputError, match=r"1: has a parser's .* give --checked"):
        release(trees[:1], output="none")
    assert not (folder.parent / "none").exists()


def test_a_project_gives_its_accepted_trees_in_their_documents(release, tmp_path):
    opening = {"a": ["# newdoc id = one"], "c": ["# newdoc id = two"]}
    trees = {name: tree(name, name, comments=opening.get(name, ())) for name in "abcdefg"}
    joined = Sentence.from_tokens(trees["e"].tokens, trees["f"].tokens, comments=["# sent_id = e"])
    worked = [
        trees["a"].with_comments({"treegraft_score": "2026-01-01 1/2"}),
        trees["c"].with_tree([2, None], ["nsubj", "_"]),
        trees["d"],
        joined.with_tree([2, 0, 4, 2], ["nsubj", "root", "nsubj", "parataxis"]),
    ]
    write_conllu(tmp_path / "tales/text.conllu", [each.words_only() for each in trees.values()])
    write_conllu(tmp_path / "tales/trees.conllu", worked)
    (tmp_path / "tales/project.json").write_text('{"language": "apy", "start": "world"}')
    folder, test, report = release("tales")
    found = [(each.comment("sent_id"), each.comment("newdoc id")) for each in test]
    assert found == [("a", "one"), ("d", "two"), ("e", None)]
    assert listed(report, "Left out: not accepted") == [f"  {name} (tales)" for name in "bcg"]
    assert "treegraft" not in (folder / "apy_tales-ud-test.conllu").read_text()


def test_the_trees_are_compared_with_the_grammar(release, tmp_path):
    (tmp_path / "grammar.yaml").write_text(
        "labels: {ERG: Case=Erg, PL: Number=Plur}\nauxiliaries: ka"
    )
    helpers = [tree(form, form, "AUX", "aux") for form in ("ka", "ko")]
    cases = tree("c").with_columns({FEATS: ["Case=Abs,Erg", "_"]})
    *_, report = release([*helpers, cases], options=["--grammar=grammar.yaml"])
    assert listed(report, "Features and aux") == ["  Case=Abs 1 (c#1)", "  ko 1 (ko#1)"]
    assert listed(report, "The grammar's feat") == ["  Case=Erg: NOUN", "  Number=Plur: in no tree"]
    assert listed(report, "The grammar's aux") == ["  ka 1 (ka#1)"]


def test_a_sentence_that_is_given_again_is_released_once_in_its_last_checked_version(release):
    first = [guessing(tree("a"), HEAD, DEPREL), tree("b"), tree("c"), tree("d")]
    second = [tree("b", relation="obj"), tree("a"), guessing(tree("c", tag="X"), UPOS), tree("d")]
    _, test, report = release(first, second)
    found = [(each.comment("sent_id"), each.tags[0], each.relations[0]) for each in test]
    assert found == [(name, "NOUN", "obj" if name == "b" else "nsubj") for name in "abcd"]
    assert listed(report, "Left out: given again later with another") == ["  b (in0.conllu)"]
    assert "unchecked" not in report


def test_files_as_people_keep_them_become_valid(release, validator):
    unspaced = tree("1").with_columns({MISC: ["_", "SpaceAfter=No"]})
    unsorted = tree("my tale/2").with_columns({FEATS: ["Number=Sing|Case=Nom", "_"]})
    stale = tree("1", normalize("NFD", "mé"), comments=["# text = as it was before"])
    _, test, report = release([tree(None), unsorted, unspaced], [stale])
    assert [each.comment("sent_id") for each in test] == ["in0-1", "my-tale-2", "1", "1-2"]
    assert test[-1].comments == ["# newdoc", "# text = mé sorinta", "# sent_id = 1-2"]
    assert "passes level 3 of 5" in report


def test_the_validators_failures_are_explained(release, validator):
    marked = tree("b").with_columns({FEATS: ["Mine=Yes", "_"]})
    helper = tree("c", tag="AUX", relation="aux:mine").with_columns({LEMMA: ["kavu", "_"]})
    *_, report = release([tree("a", relation="det"), marked, helper], language="de")
    assert "passes level 2 of 5" in report
    assert "(a#1)" in listed(report, "Errors to correct, at level 3")[0]
    for title, subject in (
        ("Features", "Mine"),
        ("Relations", "aux:mine"),
        ("Auxiliaries", "kavu"),
    ):
        assert subject in listed(report, f"{title} ")[0]
    assert "specify_auxiliary.pl" in report


def test_a_language_that_ud_lacks_is_named_once_and_not_for_every_arc(release, validator):
    *_, report = release([tree("a"), tree("b", relation="nsubj:mine")], language="qaa")
    (unknown,) = listed(report, "UD does not know this language")
    assert unknown.endswith("(3 of the errors)")
    assert listed(report, "Relations ") == ["  Unknown DEPREL label: 'nsubj:mine' (b#1)"]


def test_without_the_validator_the_rules_for_trees_are_checked(release):
    *_, report = release([tree("a", relation="det")], output="plain")
    assert listed(report, "Errors to correct") == ["  a word tagged NOUN cannot be det (a#1)"]
    to_do = " ".join(listed(report, "Before you send"))
    for missing in ("20 sentences", "--output", "--license", "--genre", "--contrib", "--contact"):
        assert missing in to_do


def test_what_is_probably_inconsistent():
    trees = [tree(f"s{n}").with_columns({LEMMA: ["kavu", "sorin"]}) for n in range(4)]
    trees.append(tree("slip", "Kavuli", "ADJ", "nsbuj").with_columns({LEMMA: ["kavu", "sorn"]}))
    assert inconsistencies(trees) == {
        "Forms with several tags": ["kavuli: NOUN 4; ADJ 1 (slip#1)"],
        "Forms with several lemmas under one tag": ["sorinta as VERB: sorin 4; sorn 1 (slip#2)"],
        "Rare tags, relations and features": ["ADJ 1 (slip#1)", "nsbuj 1 (slip#1)"],
    }
    assert inconsistencies(trees[:4]) == {}


LONG = sentences_in("\n".join(row(n, "a", "X", n - 1, "dep") for n in range(1, 51)))[0]


def documents(*sizes, is_marked=True):
    """Documents of these numbers of words, in which a sentence's ID is `document.number`."""
    return [
        Document(
            [LONG.with_comments({"sent_id": f"{d}.{n}"}) for n in range(size // 50)], is_marked
        )
        for d, size in enumerate(sizes)
    ]


def parts_of(split):
    return {s.comment("sent_id"): part for part in split.parts for s in split.sentences(part)}


def sizes_of(split):
    return [sum(each.words for each in split.parts.get(p, ())) for p in ("train", "dev", "test")]


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ([500] * 39, [0, 0, 19_500]),
        ([500] * 41, [10_000, 500, 10_000]),
        ([500] * 60, [18_000, 2000, 10_000]),
        ([500] * 62, [16_000, 5000, 10_000]),
        ([500] * 180, [72_000, 8000, 10_000]),
        ([500] * 300, [130_000, 10_000, 10_000]),
        ([50_000, *[2500] * 10], [57_500, 7500, 10_000]),
        ([40_000], [0, 0, 40_000]),
    ],
)
def test_the_split_has_uds_sizes_and_whole_documents(sizes, expected):
    split = split_of(documents(*sizes), 1, {})
    assert sizes_of(split) == expected
    assert len({(name.split(".")[0], part) for name, part in parts_of(split).items()}) == len(sizes)
    assert bool(split.shortfalls()) == (sizes == [40_000])


def test_the_split_follows_its_seed_and_stays_as_the_treebank_grows():
    grown = documents(*[500] * 120)
    first = parts_of(split_of(grown[:50], 1, {}))
    assert (
        first == parts_of(split_of(grown[49::-1], 1, {})) != parts_of(split_of(grown[:50], 2, {}))
    )
    assert not first.items() <= parts_of(split_of(grown, 1, {})).items()
    assert first.items() <= parts_of(split_of(grown, 1, first)).items()
    assert sizes_of(split_of(grown, 1, dict.fromkeys(first, "test"))) == [45_000, 5000, 10_000]


def test_a_long_text_without_documents_is_cut_into_blocks():
    first = split_of(documents(40_000, is_marked=False), 1, {})
    assert (sizes_of(first), first.is_cut) == ([25_000, 5000, 10_000], True)
    second = split_of(documents(50_000, is_marked=False), 2, parts_of(first))
    assert parts_of(first).items() <= parts_of(second).items()


def test_a_second_release_keeps_the_split_and_the_readme(release):
    first, *_ = release([tree("a")], options=ABOUT)
    write_conllu(first / "apy_tales-ud-train.conllu", [tree("b")])
    (first / "README.md").write_text((first / "README.md").read_text().replace("Tavi.", "tales."))
    second, test, _ = release([tree("a"), tree("b")], options=["--previous", first], output="two")
    assert [each.comment("sent_id") for each in test] == ["a"]
    readme = (second / "README.md").read_text()
    assert ("of tales." in readme, "| train | 1 |" in readme, "All of" in readme) == (
        True,
        True,
        False,
    )
    assert (second / "LICENSE.txt").read_text() == (first / "LICENSE.txt").read_text()


def test_codes_and_versions_are_uds(tmp_path):
    codes = {"WOL": "wo", "ger": "de", "tgl": "tl", "kmr": "kmr", "gun": "gun", "bxr": "bxr"}
    assert {c: Metadata.of(tmp_path, c, "", [], [], "").language for c in codes} == codes
    with pytest.raises(treegraft.InputError, match="not an ISO 639 code"):
        Metadata.of(tmp_path, "../wo", "", [], [], "")
    with pytest.raises(treegraft.InputError, match="did you mean 'spoken'"):
        Metadata.of(tmp_path, "wo", "", ["spokn"], [], "")
    assert next_release(date(2025, 5, 2)) == ("2.17", date(2025, 11, 15))
    assert next_release(date(2023, 12, 1)) == ("2.14", date(2024, 5, 15))
