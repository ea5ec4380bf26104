"""`treegraft transfer --parallel`, with a tiny model in the place of `world`."""

import codecs

import pytest
from helpers import sample_file, sample_trees, sentences_in
from studies import build, plan_of, tiny_config
from typer.testing import CliRunner

import treegraft
from treegraft.alignment.trees import sentence_of
from treegraft.cli import app
from treegraft.corpus.conllu import FORM, MISC
from treegraft.corpus.files import read_conllu, write_conllu
from treegraft.corpus.glosses import glosses_in
from treegraft.jobs import translations
from treegraft.jobs.loading import final_pipeline
from treegraft.jobs.rounds import finished_rounds
from treegraft.jobs.training import TrainMember
from treegraft.methods.data_root import DataRoot
from treegraft.methods.transfer.inputs import Inputs
from treegraft.methods.transfer.plan import Options, plan_transfer
from treegraft.model.annotator import prepared
from treegraft.segmentation.layout import Layout
from treegraft.segmentation.words import Spelling
from treegraft.store.store import Store
from treegraft.support import home
from treegraft.support.files import read_json, write_lines
from treegraft.training import fine_tuning


def secret(text):
    return codecs.encode(text, "rot13")


@pytest.fixture
def sides(tmp_path, monkeypatch):
    """English, and a language that is English in a cipher."""
    monkeypatch.chdir(tmp_path)
    english = [tree.spaced_forms() for tree in sample_trees()[:110]]
    write_lines(tmp_path / "own.txt", map(secret, english))
    write_lines(tmp_path / "en.txt", english)
    return "own.txt", "en.txt"


def transfer(*more):
    given = ["transfer", "--language=qaa", "--cache=cache", *more]
    return CliRunner().invoke(app, given, catch_exceptions=False)


@pytest.fixture(scope="module")
def glossing_model(tagging_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("glossing") / "model"
    changes = {"gloss_rank": 2, "precision": "float32"}
    options = {"system": "world", "start": tagging_model, "settings": changes}
    treegraft.train(sample_file("en", "dev"), folder, **options)
    return folder


@pytest.fixture
def tiny_world(glossing_model, monkeypatch):
    monkeypatch.setattr(home, "WORLD", glossing_model)
    monkeypatch.setattr(fine_tuning, "SMALL_EPOCHS", 1)
    monkeypatch.setattr(translations, "weight_for", lambda *_: 0.5)  # tiny models score at random


def in_secret(trees):
    changed = (tree.with_columns({FORM: [*map(secret, tree.forms)]}) for tree in trees)
    return sentences_in("".join(tree.conllu() for tree in changed))


def test_translations_alone_give_a_parser_and_combine_with_trees(sides, tiny_world, tmp_path):
    assert "gur = the" in transfer("--parallel", *sides, "-o", "model").stderr
    assert "=gur" in read_json(tmp_path / "model/projection.json")["vocabularies"]["affixes"]
    card = (tmp_path / "model/README.md").read_text()
    assert "110 pairs of `` own.txt ``, `` en.txt ``" in card and "lexicon.tsv" in card
    one, other = (
        treegraft.load("model", glosses=reads).parse_text("Gur grnz jnf", confidence=True)
        for reads in (True, False)
    )
    assert one != other and not any("Gloss" in (word["misc"] or {}) for word in one[0])

    *whole, untagged, unparsed = in_secret(sample_trees()[:10])
    half_done = (
        untagged.with_tags(["_"] * len(untagged)),
        unparsed.words_only().with_tags(unparsed.tags),
    )
    write_conllu(tmp_path / "few.conllu", [*whole, *half_done])
    (tmp_path / "words.tsv").write_text("gur\tDEF\n")
    more = "--annotated=few.conllu", "--lend-from=words.tsv", "--set=annotated_copies=1"
    told = transfer("--parallel", *sides, *more, "--cross-validate", "-o", "second").stderr
    assert "% of the words of your text" in told and "words of 100 pairs" in told
    read = prepared(sentence_of(["gur", "naq"]), treegraft.load("second").components)
    assert list(glosses_in(read)) == ["DEF", "and"]
    assert "the small parser on your trees" in told and "by 4-fold cross-validation" in told


def test_a_trials_small_parser_has_not_seen_the_trees_that_score_it(sides, tiny_world, tmp_path):
    write_conllu(few := tmp_path / "few.conllu", trees := in_secret(sample_trees()[:8]))
    inputs = Inputs.read([], [], [], [few], Spelling(), Layout.AUTO)
    inputs = inputs.with_translations([[tmp_path / name for name in sides]])
    store = Store(tmp_path / "store")
    plan = plan_transfer(inputs, Options(cross_validate=True), DataRoot(store, tmp_path))

    def taught(small):
        (data,) = store.recipe(small, TrainMember).train
        return {tuple(tree.heads) for tree in read_conllu(store.path(data.corpus))}

    every = {tuple(tree.heads) for tree in trees}
    assert taught(plan.small) == every and len(plan.trials) == 4
    for trial in plan.trials:
        assert taught(trial.small) == every - {tuple(tree.heads) for tree in trial.held_out}


def test_a_study_scores_the_parser_that_it_exports_and_keeps_the_test_set_out(
    sides, tiny_world, tmp_path
):
    (tmp_path / "secret").mkdir()
    tests = in_secret(sample_trees()[:5])
    glossed = [tree.with_columns({MISC: ["Gloss=dog"] * len(tree)}) for tree in tests]
    write_conllu(tmp_path / "secret/test.conllu", glossed)
    entry = {"family": "none", "treebanks": f"{tmp_path}/secret"}
    entry["translations"] = [f"{tmp_path}/{name}" for name in sides]
    config = tiny_config(systems={"translated": {"epochs": 1}}, targets=["qaa"], settings={})
    config["languages"]["qaa"] = entry
    plan = plan_of(config)
    build(plan, ref := plan.add(*plan.table1()))

    pipeline = final_pipeline(ref, plan.store)
    lexicon, _ = pipeline.components
    taught = {form.lower() for tree in in_secret(sample_trees()[5:110]) for form in tree.forms}
    assert lexicon.entries.keys() & taught
    only_tested = {form.lower() for tree in tests for form in tree.forms} - taught
    assert only_tested and only_tested.isdisjoint(lexicon.entries)
    (round_,), _ = finished_rounds(plan.store, ref)
    scored = read_conllu(plan.store.path(round_.scores, "untagged/secret.conllu"))
    parsed = pipeline.annotate(tree.words_only() for tree in tests)
    assert [tree.heads for tree in scored] == [tree.heads for tree in parsed]


def test_the_small_parser_counts_only_where_it_knows_more_than_the_model():
    weight_for = translations.weight_for
    assert weight_for(0.12, 0.5, False) == weight_for(0, 0.5, True) == 0.55
    assert weight_for(0.3, 0.2, False) == weight_for(0.7, 0.66, True) == 0
    assert 0 < weight_for(0.7, 0.66, False) < 0.25
    assert weight_for(0.06, 0.07, False) == 0 < weight_for(0.06, 0.25, False) < 0.5


def test_swapped_or_missing_sides_are_refused_before_any_work(
    sides, tagging_model, tmp_path, monkeypatch
):
    monkeypatch.setattr(home, "WORLD", tagging_model)
    for text in [], [sides[0]]:
        with pytest.raises(treegraft.InputError, match="seem to be swapped"):
            transfer(*text, "--parallel", *sides[::-1], "-o", "model", "--dry-run")
    assert "takes two files" in transfer("--parallel", sides[0], "-o", "model").stderr
    assert not (tmp_path / "cache").exists()
