"""What the studies for real figures plan and cost, and the settings that they need."""

import re

import pytest
import yaml
from helpers import NO_VECTORS, ROOT, TINY
from studies import build, plan_of, tiny_config

from treegraft import InputError
from treegraft.jobs.rounds import round_scores
from treegraft.jobs.text import SelectText, TagText
from treegraft.jobs.training import LabelText, TrainMember
from treegraft.jobs.treebanks import sentences_of, size_of
from treegraft.store.runner import Runner
from treegraft.study.estimate import estimate
from treegraft.study.launch import Launch
from treegraft.study.reports.build import build_table
from treegraft.study.reports.comparison import comparison
from treegraft.study.reports.plan import ReportPlan
from treegraft.study.reports.requests import Request
from treegraft.study.reports.table import latex, markdown
from treegraft.study.reports.table1 import table1, table1_as_text
from treegraft.support.files import read_json


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shipped(*names, settings=()):
    return ReportPlan(Launch.from_files([ROOT / f"config/{n}.yaml" for n in names], settings))


def shipped_study(name):
    return Launch.from_files([ROOT / f"config/{name}.yaml"]).study


def test_the_weekend_has_the_papers_data_and_sizes_and_fits():
    plan, paper = shipped("weekend"), shipped_study("paper")
    study = plan.study
    assert (study.targets, study.text) == (paper.targets, paper.text)
    for code in study.languages:
        assert study.treebanks(code) == paper.treebanks(code)
        assert study.language(code) == paper.language(code)
    for name in ("biaffine", "multitask", "bert"):
        ours, theirs = (dict(each.system(name, "de", 1)) for each in (study, paper))
        changed = {key for key in ours if ours[key] != theirs[key]}
        assert changed <= {"members", "student_epochs"}
    assert 24 < plan.estimate().gpu_hours <= 48


def test_the_gpu_study_has_the_papers_sizes_and_guo_and_fans_corpora_and_fits_a_day():
    plan = shipped("gpu")
    study, paper = plan.study, shipped_study("paper")
    assert (study.targets, study.text, study.tagger) == (paper.targets, paper.text, paper.tagger)
    for code, entry in shipped_study("universal").languages.items():
        assert code not in study.languages or study.languages[code].parallel == entry.parallel
    for name in ("biaffine", "multitask", "bert"):
        ours, theirs = (dict(each.system(name, "de", 1)) for each in (study, paper))
        assert {key for key in ours if ours[key] != theirs[key]} <= {"members", "student_epochs"}
    assert not any(entry.gap for entry in plan.entries_of("table1"))
    hours = plan.whole().estimate().gpu_hours
    assert 12 < hours <= 24
    assert f"{hours:.0f} GPU hours" in Launch({}).study.afterword


def test_the_laptop_study_fits_and_its_german_row_counts_towards_the_whole():
    whole, german = shipped("laptop"), shipped("laptop", settings=["targets=de"])
    assert whole.study.shown_systems == ["delexicalised", "biaffine", "multitask", "bert"]
    assert german.store.planned.keys() < whole.store.planned.keys()
    assert german.estimate().cpu_hours < 2
    measured = 2.3  # CPU hours of its Table 1, on a Sapphire Rapids Xeon at 2.0 GHz
    assert measured / 1.5 < whole.estimate().cpu_hours < measured * 1.5


# What each overlay is laid over.
BASES = {"best-ablation": "best", "german-readings": "german", "paper-tiny": "paper"}


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "config").glob("*.yaml")))
def test_every_shipped_config_plans_offline_and_uses_all_its_settings(name):
    names = [BASES[name], name] if name in BASES else [name]
    settings = [f"data_root={ROOT / 'sample'}"] if name == "config" else []
    if name in ("paper", "weekend", "gpu"):  # other tests plan all their targets
        settings = ["targets=de", "repeats=1", "monolingual=de", "tables=[]", "figures=[]"]
    plan = shipped(*names, settings=settings).whole()
    assert any(ref.startswith("train_member") for ref in plan.store.planned)
    assert plan.warnings() == []


def test_the_sample_offers_three_studies_that_need_no_further_package():
    offered = re.findall(r"config/(\w+)\.yaml", Launch({}).study.afterword)
    assert offered == ["laptop", "gpu", "paper"]
    for name in offered:
        store = shipped(name, settings=["targets=de", "monolingual=[]", "repeats=1"]).store
        assert {store.recipe(ref, object).extra(store) for ref in store.planned} == {None}


def test_the_readings_share_round_1_and_read_no_test_set():
    plan = shipped("german", "german-readings")
    rounds = plan.rounds[plan.experiment("multitask", "en-de")]
    assert [len(round_.team.members) for round_ in rounds] == [5, 5, 4, 3, 2, 2, 2, 2]
    readings = [
        plan.store.recipe(entry.ref, object).rounds for entry in plan.entries_of("readings")
    ]
    assert {each[0].team for each in readings} == {rounds[0].team}
    assert len({each[1].team for each in readings}) == len(readings)
    assert [round_.confidence for round_ in readings[1]] == [None, 1.23]
    scored = {plan.store.label(r.reads[0].corpus) for each in readings for r in each}
    assert scored == {"German-GSD dev"}


def test_of_the_21_targets_only_what_the_data_cannot_give_is_missing():
    plan = shipped("targets")
    entries = plan.entries_of("table1")
    assert "la has no word vectors" in plan.describe_table("table1", partial=True)
    assert len({(e.conditions["system"], e.conditions["target"]) for e in entries}) == 5 * 21
    assert {f"{e.conditions['target']} {e.conditions['system']}" for e in entries if e.gap} == {
        *("la biaffine", "la multitask", "la bert"),
        *("hi multitask", "hi bert"),
    }
    with pytest.raises(InputError, match="would be empty: la has no word vectors"):
        shipped("targets", settings=["targets=la", "systems=biaffine"])


@pytest.mark.parametrize("by", ["teacher", "last_epoch"])
def test_choosing_a_students_epoch(by):
    settings = TINY | {"rounds": 2, "members": 1, "choose_student_by": by, "student_epochs": 3}
    plan = plan_of(tiny_config(settings=settings))
    store, (rounds,) = plan.store, plan.rounds.values()
    first, student = (store.recipe(each.team.members[0], TrainMember) for each in rounds)
    assert (first.settings.epochs, student.settings.epochs) == (2, 3)
    assert [store.label(data.corpus) for data in first.dev] == ["English-Sample dev"]
    assert len(student.dev) == (by == "teacher")
    for data in student.dev:
        teacher = store.recipe(data.corpus, LabelText)
        text = store.recipe(store.recipe(teacher.data.corpus, TagText).text, SelectText)
        assert (teacher.team, text.skip) == (rounds[0].team, 20)  # past those that it learns from


def test_finetuned_fills_its_cells_and_every_form_has_the_gap_and_the_disclaimer(xlmr):
    sample = yaml.safe_load((ROOT / "config/config.yaml").read_text())
    tiny = {"transformer": str(xlmr), "transformer_layers": 2, "precision": "float32"}
    config = tiny_config(
        disclaimer=sample["disclaimer"],
        afterword=sample["afterword"],
        targets=["de", "fr"],
        systems={"finetuned": tiny, "multitask": NO_VECTORS | {"choose_student_by": "last_epoch"}},
    )
    config["languages"]["fr"]["lacks"] = "tagger"
    plan = plan_of(config)
    before = plan.estimate()
    Runner(plan.store).run(plan.outcomes.values())
    assert before.cpu_hours > before.gpu_hours > 0 == plan.estimate().cpu_hours
    (round_,) = plan.rounds[plan.experiment("finetuned", "en-fr")]
    settings = read_json(build(plan, round_.team.members[0]) / "member-1.json")["settings"]
    assert (settings["fine_tune"], settings["attention_layers"]) == (True, 0)
    (text,) = (ref for ref in plan.store.planned if ref.startswith("tag_text"))
    words = sum(map(len, sentences_of(plan.store, text)))
    assert size_of(plan.store, text) == pytest.approx((20, words), rel=0.15)

    request = Request.model_validate_json(plan.describe_table("table1"))
    table, sheet = table1(request), build_table("table1", request)
    cells = table.set_index("language")
    assert cells.loc["fr", "cross_finetuned_las"] == round_scores(plan.store, round_)["las"]
    assert cells["cross_multitask_las"].tolist()[1:] == ["missing", "missing"]
    texts = table1_as_text(table, request), "".join(markdown(sheet)), "".join(latex(sheet))
    assert all("fr has no tagger" in text for text in texts)
    assert texts[0].endswith("config/paper.yaml")
    compared, warning = comparison([sheet], False), "no measure of the method"
    assert all(warning in text for text in (*texts, "".join(markdown(compared))))
    for frame in (table, sheet.frame(), compared.frame()):
        assert len(frame) and frame.iloc[:, -1].str.contains(warning).all()
    scores = Request.model_validate_json(plan.describe(*map(plan.entry, plan.table1())))
    assert all(warning in [*row.values()][-1] for row in scores.score_rows())


def test_the_estimate_is_of_what_is_asked_for():
    plan = plan_of(tiny_config(tables={"table6": {"pairs": {"en": "de"}}}))
    first_round = plan.round(plan.experiment("multitask", "en-de"), 1).scores
    asked = [first_round], [*plan.outcomes.values()], [e.ref for e in plan.entries_of("table6")]
    hours = [estimate(plan.store, refs).cpu_hours for refs in asked]
    assert 0 < hours[0] < hours[1] < hours[2]
