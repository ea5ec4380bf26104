"""Glosses as an input."""

from random import Random

import pytest
import torch
from helpers import ROOT, is_tree, sample_file, sample_trees, sentences_in
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file
from typer.testing import CliRunner

import treegraft
from treegraft.cli import app
from treegraft.corpus.conllu import LEMMA, MISC
from treegraft.corpus.files import write_conllu
from treegraft.corpus.glosses import (
    LABELS,
    glosses_in,
    parse_gloss,
    with_plain_marks,
    without_glosses,
)
from treegraft.corpus.invented import glossed_copies
from treegraft.model.components.glossary import Glossary
from treegraft.model.nn.inputs.glosses import GlossMixer
from treegraft.support import home


@pytest.mark.parametrize(
    ("gloss", "text", "labels"),
    [
        ("dog-PL", "dog", "PL"),
        ("3PL-run.away=EVID", "run away", "3 PL EVID"),
        ("3sg.m.poss", "his", "3 SG M POSS"),
        ("ACC.SG.1", "me", "ACC SG 1"),
        ("3SG.PFV", "has", "3 SG PFV"),
        ("LOC", "in", "LOC"),
        ("go-past", "go past", ""),
        ("go-PAST", "go", "PST"),
        ("2/3.S-идти-НСВ", "идти", "2 S НСВ"),
        ("to-become,come-to-be", "become", ""),
        ("god(s)", "god", ""),
        ("[3PRON]", "he", "3"),
        ("I", "I", ""),
        ("3", "3", ""),
        ("CL11/12", "cl11", "CL11"),
        ("3Sing.Aor", "has", "3 SG AOR"),
        ("2Masc.Obj", "you", "2 M OBJ"),
        ("grass-Plur-Bkg", "grass", "PL BKG"),
        ("Neg2", "not", "NEG"),
        ("sing", "sing", ""),
        ("New.York", "New York", ""),
        ("XYZ", "xyz", "XYZ"),
    ],
)
def test_what_is_read_of_a_gloss(gloss, text, labels):
    assert parse_gloss(gloss)[:2] == (text, tuple(labels.split()))


@given(st.text(alphabet="aA1 23-=./,;()[]<>_ß?ǅ猫", max_size=12))
def test_any_gloss_with_a_letter_gives_something_to_read(gloss):
    found = parse_gloss(f"dog-{gloss}")
    assert found.text.startswith("dog")
    alone = parse_gloss(gloss)
    if not any(map(str.isalnum, gloss)):
        assert alone is None
    elif any(map(str.isalpha, gloss)):
        assert alone.text.strip()


def test_a_transcripts_marks_are_read_as_punctuation():
    forms, glosses = "# mi + ba |c ku , ?//".split(), ["", "I", "plus", "go", "", "", "", ""]  # noqa: SIM905
    assert " ".join(with_plain_marks(forms, glosses)) == ", mi + ba , ku , ?"


def test_the_labels_keep_the_rows_that_stored_weights_have():
    assert (LABELS[0], LABELS[60], LABELS[-1], len(GlossMixer(1).labels)) == (
        "FUT",
        "DEM",
        "DIM",
        260,
    )


def with_lemmas(trees):
    return [tree.with_columns({LEMMA: [form.lower() for form in tree.forms]}) for tree in trees]


def test_invented_languages_have_trees_in_many_orders():
    trees = with_lemmas(sample_trees("en", "dev"))
    made = glossed_copies(trees, 3, seed=0)
    assert all(is_tree(tree.heads) for tree in made)
    objects = [
        word + 1 < head
        for tree in made
        for word, (head, relation) in enumerate(zip(tree.heads, tree.relations, strict=True))
        if relation == "obj"
    ]
    assert 0.2 < sum(objects) / len(objects) < 0.6
    assert made == glossed_copies(trees, 3, seed=0) != glossed_copies(trees, 3, seed=1)
    assert glossed_copies(made, 2, seed=0) == made  # they now have glosses of their own


def glossed(tree):
    """Its words say nothing, and its glosses all."""
    rng = Random(tree.spaced_forms())
    misc = [f"Gloss={form}-{tag}X" for form, tag in zip(tree.forms, tree.tags, strict=True)]
    forms = [rng.choice(["ba", "ku", "mi"]) for _ in misc]
    return sentences_in(tree.with_columns({1: forms, MISC: misc}).conllu())[0]


@pytest.fixture(scope="module")
def reader(tmp_path_factory, tagging_model):
    """`tagging_model`, with weights for glosses."""
    folder = tmp_path_factory.mktemp("glossed")
    write_conllu(folder / "trees.conllu", map(glossed, sample_trees("en", "dev")))
    changes = {"gloss_rank": 2, "glosses_alone": True, "epochs": 4, "precision": "float32"}
    changes |= {"batch_words": 100, "learning_rate": 0.03, "cipher_rate": 0}
    options = {"system": "world", "start": tagging_model, "settings": changes}
    treegraft.train(folder / "trees.conllu", folder / "model", **options)
    (folder / "model/README.md").write_text("A card.")
    return folder / "model"


def parsed(model, sentences, **options):
    return list(treegraft.load(model, **options).annotate(sentences, confidence=True))


def test_training_for_glosses_changes_no_other_weight_and_no_unglossed_tree(reader, tagging_model):
    old, new = (load_file(model / "member-1.safetensors") for model in (tagging_model, reader))
    assert all(torch.equal(new[name], weight) for name, weight in old.items())
    assert all(".glosses." in name and new[name].any() for name in new.keys() - old.keys())
    words = [tree.words_only() for tree in sample_trees("de", "test")]
    assert parsed(reader, words) == parsed(tagging_model, words)


def test_glosses_are_read_unless_refused_and_whatever_their_neighbours_have(reader):
    given = [glossed(tree).words_only() for tree in sample_trees("en", "test")[:20]]
    bare = list(map(without_glosses, given))
    with_, without = parsed(reader, given), parsed(reader, bare)
    assert all(a.confidence != b.confidence for a, b in zip(with_, without, strict=True))
    refused = parsed(reader, given, glosses=False)
    assert [tree.confidence for tree in refused] == [tree.confidence for tree in without]
    mixed = parsed(reader, [*given[:10], *bare[10:]])
    for ours, alone in zip(mixed, [*with_[:10], *without[10:]], strict=True):
        assert ours.confidence.arcs == pytest.approx(alone.confidence.arcs, abs=1e-4)


def test_python_reads_the_glosses_of_token_lists(reader):
    parser = treegraft.load(reader)
    (tokens,) = parser.parse([["ba", "ku"]], confidence=True)
    before = tokens[0]["misc"]["ArcConf"], tokens[0]["misc"]["LabelConf"], tokens[1]["misc"]
    tokens[0]["misc"], tokens[1]["misc"] = {"Gloss": "the-DETX"}, {"Gloss": "cat-NOUNX"}
    tokens[0]["upos"] = tokens[1]["upos"] = None
    (again,) = parser.parse([tokens], confidence=True)
    assert again[0]["misc"]["Gloss"] == "the-DETX"
    assert (again[0]["misc"]["ArcConf"], again[0]["misc"]["LabelConf"]) != before[:2]


def command(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def confidences(done):
    return [tree.comment("confidence") for tree in sentences_in(done.stdout)]


def test_a_gloss_is_lent_by_the_file_or_a_word_list_and_is_not_written(reader, tmp_path):
    row = "1\tba\t_\t_\t_\t_\t_\t_\t_\t{}\n2\tku\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
    (both := tmp_path / "both.conllu").write_text(row.format("Gloss=cat-PL") + row.format("_"))
    (bare := tmp_path / "bare.conllu").write_text(row.format("_"))
    (words := tmp_path / "words.tsv").write_text("ba\tcat-PL\n")
    own, lent = confidences(done := command("parse", reader, both, "--confidence"))
    assert done.stdout.count("Gloss") == 1
    listed = confidences(command("parse", reader, bare, "--confidence", "--lend-from", words))
    assert [own] == [lent] == listed != confidences(command("parse", reader, bare, "--confidence"))


def glossaries_of(model):
    return [each.glosses for each in treegraft.load(model).components if isinstance(each, Glossary)]


def test_transfer_remembers_the_glosses_for_text_that_has_none(reader, tmp_path, monkeypatch):
    monkeypatch.setattr(home, "WORLD", reader)
    story = ROOT / "tests/interlinear/story.flextext"
    given = "transfer", story, "--language=x", "--quick", "--cache", tmp_path / "cache"
    command(*given, "-o", tmp_path / "model")
    command(*given, "-o", tmp_path / "plain", "--no-glosses")
    assert glossaries_of(tmp_path / "model")[0]["Tölumi"] == "dog-PL"
    assert "`glossary.json`: words with" in (tmp_path / "model/README.md").read_text()
    assert not glossaries_of(tmp_path / "plain")
    one, other = (
        treegraft.load(tmp_path / "model", glosses=reads).parse_text("Tölumi wenu", confidence=True)
        for reads in (True, False)
    )
    assert one != other


def test_scoring_from_words_hides_the_glosses(reader, tmp_path):
    trees = [glossed(tree) for tree in sample_trees("en", "test")]
    write_conllu(with_ := tmp_path / "glossed.conllu", trees)
    write_conllu(without := tmp_path / "bare.conllu", map(without_glosses, trees))
    assert any(glosses_in(trees[0]))

    def upos(file, given):
        return treegraft.evaluate(file, model=reader, given=given)["metrics"]["UPOS"]["f1"]

    assert upos(with_, "words") == upos(without, "words") < upos(with_, "glosses") - 10


def test_frozen_layers_keep_their_weights_and_give_the_plain_features(tagging_model, tmp_path):
    changes = {"frozen_layers": 2, "epochs": 2, "precision": "float32"}
    options = {"system": "world", "start": tagging_model, "settings": changes}
    treegraft.train(sample_file("de", "dev"), tmp_path / "model", **options)
    old, new = (load_file(m / "member-1.safetensors") for m in (tagging_model, tmp_path / "model"))
    same = {".transformer." in name for name in old if torch.equal(old[name], new[name])}
    assert True in same
    assert all(torch.equal(old[name], new[name]) for name in old if ".transformer." in name)
    assert not torch.equal(old["encoder.project.weight"], new["encoder.project.weight"])
    (member,) = treegraft.load(tagging_model).annotator.ensemble.members
    transformer, words = member.tuned.transformer, [["the", "cat"], ["a", "dog", "sat"]]
    with torch.no_grad():
        plain = transformer(words)
        transformer.store_states(2)
        for _ in range(2):
            torch.testing.assert_close(transformer.train()(words), plain, atol=5e-3, rtol=0)


def test_one_file_lends_nothing_to_another(reader, tmp_path):
    row = "1\tba\t_\t_\t_\t_\t_\t_\t_\t{}\n2\tku\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
    (bare := tmp_path / "bare.conllu").write_text(row.format("_"))
    (other := tmp_path / "other.conllu").write_text(row.format("Gloss=cat-PL"))
    alone, both = (
        command("parse", reader, *f, "--confidence").stdout for f in ([bare], [other, bare])
    )
    assert both.endswith(alone)
