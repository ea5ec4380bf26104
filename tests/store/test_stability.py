"""What must stay as it is: keys, defaults, and stores of each released format."""

import csv
import hashlib
import json
import shutil
import tarfile
from itertools import groupby
from pathlib import Path

import pytest
from helpers import ROOT, SAMPLE, is_tree, sample_trees
from studies import Run, build, plan_of, tiny_config

import treegraft
from treegraft.jobs import text
from treegraft.jobs.data import Data
from treegraft.jobs.rounds import round_scores
from treegraft.jobs.text import SelectText
from treegraft.migrations import open_store
from treegraft.settings import DetectorSettings, MemberSettings, System
from treegraft.store import recipe
from treegraft.store.runner import Runner
from treegraft.study.config import Study
from treegraft.study.launch import Launch
from treegraft.study.reports.plan import ReportPlan
from treegraft.support.files import read_json, write_json
from treegraft.systems import SYSTEMS

PINNED = json.loads((ROOT / "tests/formats/pinned.json").read_text())
OLD = ROOT / "tests/formats/1/study"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sample_keys():
    """For each rule, how many jobs the whole sample study has, and a digest of their keys."""
    planned = sorted(ReportPlan(Launch({})).whole().store.planned)
    by_rule = {rule: [*refs] for rule, refs in groupby(planned, lambda ref: ref.split("/")[0])}
    digests = {rule: hashlib.sha256(" ".join(refs).encode()) for rule, refs in by_rule.items()}
    return {rule: f"{len(by_rule[rule])} {digests[rule].hexdigest()[:12]}" for rule in by_rule}


def defaults():
    language = {"en": {"family": "G", "treebanks": "English-EWT"}}
    study = Study.checked({"languages": language, "monolingual": "en"}, "")
    found = {
        "study": study.model_dump(mode="json"),
        "settings": System().model_dump(mode="json"),
        "systems": {name: preset.merged_with({}) for name, preset in SYSTEMS.items()},
    }
    return json.loads(json.dumps(found))


def test_the_keys_of_the_samples_jobs():
    """If this fails, users' stores would train again. Write a migration, or raise a version."""
    assert sample_keys() == PINNED["keys"]


def test_every_default():
    assert defaults() == PINNED["defaults"]
    settings = MemberSettings.model_fields.keys() | DetectorSettings.model_fields.keys()
    first = recipe.first_defaults()
    assert first["settings"].keys() == settings, "list a new setting in store/unkeyed.json"
    for kind in recipe.KINDS.values():
        for owner, fields in recipe.defaults_within(kind).items():
            assert first.get(owner, {}).keys() >= fields.keys(), f"list {owner}'s fields there too"


@pytest.mark.parametrize(
    ("owner", "field", "value", "rule"),
    [(SelectText, "skip", 3, "select_text"), (Data, "weight", 0.5, "train_member")],
)
def test_a_changed_default_outside_the_settings_changes_the_key(
    monkeypatch, owner, field, value, rule
):
    store = plan_of(tiny_config()).store
    ref = next(ref for ref in store.planned if ref.startswith(rule))
    kind = recipe.KINDS[rule]
    given = store.recipe(ref, kind).model_dump(exclude_defaults=True)

    def key():
        recipe.changed_defaults.cache_clear()
        for each in (owner, kind):
            each.model_rebuild(force=True)
        return kind.model_validate(given).ref()

    with monkeypatch.context() as patched:
        patched.setattr(owner.model_fields[field], "default", value)
        changed = key()
    assert changed != key() == ref


def test_a_default_that_is_changed_in_the_code_changes_the_key(monkeypatch):
    before = plan_of(tiny_config()).outcomes
    explicit = plan_of(tiny_config(systems={"multitask": {"mask_rate": 0.3}})).outcomes
    for kind in (System, MemberSettings):
        monkeypatch.setattr(kind.model_fields["mask_rate"], "default", 0.3)
        kind.model_rebuild(force=True)
    try:
        assert plan_of(tiny_config()).outcomes == explicit != before
    finally:
        monkeypatch.undo()
        for kind in (System, MemberSettings):
            kind.model_rebuild(force=True)


def test_transfer_to_german_keeps_its_score():
    """From 200 English sentences; it was 66 when this was written."""
    plan = plan_of({"systems": "biaffine", "targets": "de", "monolingual": []})
    ((experiment, outcome),) = plan.outcomes.items()
    build(plan, outcome)
    assert round_scores(plan.store, plan.rounds[experiment][0])["las"] > 58


def unpack_store(folder, format_):
    """The store of the study in `OLD`, as the release of this format left it."""
    shutil.copytree(SAMPLE, folder / "sample")
    shutil.copytree(ROOT / "tests/formats/1/graft/pretrained/encoder", folder / "encoder")
    with tarfile.open(ROOT / f"tests/formats/{format_}/study/store.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def old_store(tmp_path):
    return unpack_store(tmp_path, 1)


# With the changelog's upgrade step for a study whose students started from nothing.
OLD_STUDY = f"extends: {OLD / 'study.yaml'}\nsettings: {{start_from_teacher: false}}\n"


def old_plan(*settings):
    Path("study.yaml").write_text(OLD_STUDY)
    return ReportPlan(Launch.from_files([Path("study.yaml")], settings))


@pytest.mark.parametrize("format_", [1, 2])
def test_an_old_store_trains_nothing_and_gives_its_table(tmp_path, format_):
    old_store = unpack_store(tmp_path, format_)
    files = {path: path.read_bytes() for path in old_store.glob("store/*/*/out/*.*")}
    done = Run(old_store, OLD_STUDY, "results/tables/table1.tsv").succeeded()
    assert done.jobs.keys() == {"export_parser", "list_scores", "build_table1", "score_tagger"}
    expected = ROOT / f"tests/formats/{format_}/study/table1.tsv"
    assert (old_store / "results/tables/table1.tsv").read_text() == expected.read_text()
    assert all(path.read_bytes() == content for path, content in files.items())
    for system, last in (("multitask", 2), ("graft", 3)):
        round_ = old_store / f"results/runs/{system}/en-de/repeat-1/round-{last}"
        linked, exported = (
            [tree.heads for tree in treegraft.load(model).annotate(sample_trees("de", "test"))]
            for model in (round_, old_store / f"results/parsers/{system}/en-de")
        )
        assert linked == exported
        assert (round_ / "member-1/curve.tsv").exists()


def test_a_study_of_format_3_is_finished_and_its_folders_hold_parsers(tmp_path, monkeypatch):
    with tarfile.open(ROOT / "tests/formats/3/study.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path / "study")
    shutil.copytree(SAMPLE, "sample")
    shutil.copytree(ROOT / "tests/formats/1/graft/pretrained/encoder", "encoder")
    plan = ReportPlan(Launch.from_files([Path("study.yaml")]))
    assert Runner(plan.store).unfinished(plan.outcomes.values()) == []
    last = plan.rounds[plan.experiment("multitask", "en-de")][-1]
    table = Path("results/tables/table1.tsv").read_text().splitlines()
    german = next(row for row in csv.DictReader(table, delimiter="\t") if row["language"] == "de")
    assert f"{round_scores(plan.store, last)['las']:.2f}" == german["cross_multitask_las"]
    parser = treegraft.load("results/runs/multitask/en-de/repeat-1/round-2")
    assert all(is_tree(tree.heads) for tree in parser.annotate(sample_trees("de", "test")))


def left_to_train(plan):
    left = (ref for ref in plan.store.planned if not plan.store.has(ref))
    return {plan.store.label(ref).split(" repeat")[0] for ref in left if ref.startswith("train_m")}


def test_of_format_2_students_whose_sample_of_text_has_changed_are_trained_again(
    tmp_path, monkeypatch
):
    unpack_store(tmp_path, 2)
    usable = text.usable_sentences

    def with_a_sentence_that_was_dropped(lines, *arguments):
        found = list(usable(lines, *arguments))
        return found + [f"{n} {found[0]}" for n in range(999) if " und " in " ".join(found)]

    monkeypatch.setattr(text, "usable_sentences", with_a_sentence_that_was_dropped)
    left = left_to_train(old_plan("systems=multitask"))
    assert left == {"multitask en-de"}


def test_of_format_2_the_features_of_an_encoder_that_may_have_been_misread_are_not_kept(tmp_path):
    unpack_store(tmp_path, 2)
    config = read_json(path := tmp_path / "encoder/config.json")
    original = path.read_bytes()
    write_json(path, config | {"model_type": "roberta"})
    open_store(Path("store"))
    path.write_bytes(original)
    assert {label.split()[0] for label in left_to_train(old_plan())} == {"graft"}


def test_features_are_carried_over_once_their_encoder_is_back_in_reach(tmp_path):
    unpack_store(tmp_path, 2)
    (tmp_path / "encoder").rename(tmp_path / "away")
    open_store(Path("store"))
    (tmp_path / "away").rename(tmp_path / "encoder")
    assert left_to_train(old_plan()) == set()


def test_of_format_1_only_what_read_a_treebanks_words_cut_anew_is_trained_again(old_store):
    plan = old_plan("targets=[de, fr]").whole()
    left = [ref for ref in plan.store.planned if not plan.store.has(ref)]
    trained = [
        plan.store.label(ref).split()[1:] for ref in left if ref.startswith(("train", "tune"))
    ]
    assert trained == [["de-standin", "repeat", "1", "round", "2", "member", "1"]]


def test_a_member_that_format_1_left_half_trained_goes_on(old_store, capsys):
    changes = "epochs: 3, batch_sentences: 4, one_cycle: true, decay: 0.9, anneal_after: 1, "
    changes += "learning_rate: 0.05, dropout: 0, singleton_dropout: 0, masked_lm_weight: 0"
    plan = old_plan(f"systems={{multitask: {{{changes}, word_order_weight: 0}}}}")
    (member,) = plan.rounds[plan.experiment("multitask", "en-en")][0].team.members
    Runner(plan.store).run([member])
    assert "resuming after 1 epochs and 2 batches" in capsys.readouterr().err
    epochs = read_json(plan.store.path(member, "parser.json"))["about"]["epochs"]
    unbroken = [6.1369835, 5.9401733, 5.8847206]  # in that release
    assert [epoch["loss"] for epoch in epochs] == pytest.approx(unbroken, abs=1e-4)
