"""What must stay as it is: keys, defaults, and stores of each released format."""

import hashlib
import json
import shutil
import tarfile
from itertools import groupby

import pytest
from helpers import ROOT, SAMPLE
from studies import Run, build, plan_of, tiny_config

from treegraft.files import read_json
from treegraft.jobs.rounds import round_scores
from treegraft.papers.plan import ExhibitPlan
from treegraft.settings import DetectorSettings, MemberSettings, System
from treegraft.store import recipe
from treegraft.store.runner import Runner
from treegraft.study.config import Study
from treegraft.study.launch import Launch
from treegraft.systems import SYSTEMS

PINNED = json.loads((ROOT / "tests/formats/pinned.json").read_text())
OLD = ROOT / "tests/formats/1/study"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sample_keys():
    """For each rule, how many jobs the whole sample study has, and a digest of their keys."""
    planned = sorted(ExhibitPlan(Launch({})).whole().store.planned)
    by_rule = {rule: [*refs] for rule, refs in groupby(planned, lambda ref: ref.split("/")[0])}
    digests = {rule: hashlib.sha256(" ".join(refs).encode()) for rule, refs in by_rule.items()}
    return {rule: f"{len(by_rule[rule])} {digests[rule].hexdigest()[:12]}" for rule in by_rule}


def defaults():
    language = {"en": {"family": "G", "treebanks": "English-EWT"}}
    study = Study.checked({"languages": language, "monolingual": "en"}, "")
    found = {
        "study": study.model_dump(mode="json"),
        "settings": System().model_dump(mode="json"),
        "systems": {name: preset.around({}) for name, preset in SYSTEMS.items()},
    }
    return json.loads(json.dumps(found))


def test_the_keys_of_the_samples_jobs():
    """If this fails, users' stores would train again. Write a migration, or raise a version."""
    assert sample_keys() == PINNED["keys"]


def test_every_default():
    assert defaults() == PINNED["defaults"]
    settings = MemberSettings.model_fields.keys() | DetectorSettings.model_fields.keys()
    assert recipe.unkeyed_values().keys() == settings, "list a new setting in store/unkeyed.json"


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


@pytest.fixture
def old_store(tmp_path):
    """As the release of format 1 left it."""
    shutil.copytree(SAMPLE, tmp_path / "sample")
    shutil.copytree(ROOT / "tests/formats/1/graft/pretrained/encoder", tmp_path / "encoder")
    with tarfile.open(OLD / "store.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def old_plan(*settings):
    return ExhibitPlan(Launch.from_files([OLD / "study.yaml"], settings))


def test_a_store_of_format_1_trains_nothing_and_gives_its_table(old_store):
    files = {path: path.read_bytes() for path in old_store.glob("store/*/*/out/*.*")}
    done = Run(old_store, (OLD / "study.yaml").read_text(), "results/tables/table1.tsv").succeeded()
    assert done.jobs.keys() == {"export_parser", "list_scores", "build_table1"}
    assert (old_store / "results/tables/table1.tsv").read_text() == (OLD / "table1.tsv").read_text()
    assert all(path.read_bytes() == content for path, content in files.items())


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
