"""Each ablation removes what it names, and each layout plans what it names."""

import numpy as np
import pytest
import torch
import yaml
from helpers import NO_VECTORS, ROOT, SAMPLE, TINY, conllu_of, sample_trees, sentences_in
from studies import plan_of, tiny_config

from treegraft import InputError
from treegraft.corpus.files import read_conllu
from treegraft.corpus.text import fingerprint
from treegraft.jobs.__main__ import run_job
from treegraft.jobs.rounds import FinishExperiment
from treegraft.jobs.scoring import ScoreRound
from treegraft.jobs.text import SelectText, TagText
from treegraft.jobs.training import LabelText, TrainMember
from treegraft.jobs.treebanks import CORPUS
from treegraft.model.nn.corpus import Corpus
from treegraft.model.nn.objectives import MaskedLM, WordOrdering
from treegraft.settings import MemberSettings
from treegraft.training import loop
from treegraft.training.parsing import Parsing, Pretraining, train_member

SOURCE = sample_trees()[:20]
TEXT = sentences_in(conllu_of(*(tree.forms for tree in sample_trees("de")[:10])))
LANGUAGES = yaml.safe_load((ROOT / "config/config.yaml").read_text())["languages"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def members(name, label, section="tables", **changes):
    """The first member of each round, for each experiment with this label."""
    layout = {"pairs": {"en": "de"}} | changes
    plan = plan_of(tiny_config(languages=LANGUAGES, **{section: {name: layout}}))
    outcomes = [e.ref for e in plan.entries_of(name) if e.conditions["label"] == label]
    store = plan.store
    return store, [
        [store.recipe(r.team.members[0], TrainMember) for r in outcome.rounds]
        for outcome in (store.recipe(ref, FinishExperiment) for ref in outcomes)
    ]


def task_of(*corpora, **changes):
    settings = MemberSettings(**TINY | NO_VECTORS | changes)
    return Parsing(corpora, [Corpus.of(SOURCE[:3])], settings)


def learning(task, sentences):
    """The parts that get a gradient from these sentences."""
    task.zero_grad()
    task(task.load(np.array(sentences))).backward()
    parts = {"parser": task.network.heads.relations}
    parts |= {type(objective): objective for objective in task.loss.objectives}
    return {
        name
        for name, part in parts.items()
        if any(p.grad is not None and p.grad.any() for p in part.parameters())
    }


@pytest.mark.parametrize("table", ["table5", "table6"])
@pytest.mark.parametrize(
    ("label", "objectives"),
    [
        ("Ours", {MaskedLM, WordOrdering}),
        ("Without word ordering", {MaskedLM}),
        ("Without masked LM", {WordOrdering}),
        ("Without both", set()),
    ],
)
def test_an_objective_is_removed_from_every_round(table, label, objectives):
    _, (rounds,) = members(table, label)
    assert len(rounds) == 2
    for member in rounds:
        task = task_of(Corpus.of(SOURCE), **dict(member.settings) | NO_VECTORS)
        assert learning(task, range(10)) == {"parser", *objectives}


def test_without_source_lm_the_target_text_is_modelled_from_round_1():
    store, (rounds,) = members("table6", "Without source LM")
    roles = [[(d.corpus.split("/")[0], d.weight, d.modelled) for d in m.train] for m in rounds]
    assert roles == [
        [("prepare_treebank", 1, False), ("tag_text", 0, True)],
        [("prepare_treebank", 1, False), ("label_text", 0.66, True)],
    ]
    assert store.label(rounds[0].train[1].corpus) == "de text"


@pytest.mark.parametrize("decoder", ["graph", "arc-swift"])
def test_without_source_lm_each_language_serves_only_its_own_loss(decoder):
    task = task_of(Corpus.of(SOURCE, modelled=False), Corpus.of(TEXT, weight=0), decoder=decoder)
    assert learning(task, range(20)) == {"parser"}
    assert learning(task, range(20, 30)) == {MaskedLM, WordOrdering}
    words = task.loss.objectives[0].vocabulary
    assert ("die" in words, "the" in words) == (True, False)
    assert "_" not in task.network.heads.relations.vocabulary


def test_the_pipeline_models_language_first_and_then_only_parses():
    _, ((member, _),) = members("table5", "Pipeline")
    assert member.settings.pipeline
    task = task_of(Corpus.of(SOURCE), pipeline=True)
    assert learning(Pretraining(task), range(10)) == {MaskedLM, WordOrdering}
    assert learning(task, range(10)) == {"parser"}


def test_the_pipelines_parser_starts_from_the_first_stage_even_when_resumed(tmp_path, monkeypatch):
    settings = MemberSettings(**TINY | NO_VECTORS, pipeline=True)
    data = [Corpus.of(SOURCE)], [Corpus.of(SOURCE[:3])], settings, torch.device("cpu")
    train, encoders = loop.train, []

    def watched(task, state_file, *more):
        encoders.append(next(task.network.encoder.parameters()).detach().clone())
        if state_file and len(encoders) == 4:
            raise KeyboardInterrupt
        return train(task, state_file, *more)

    monkeypatch.setattr(loop, "train", watched)
    unbroken, account = train_member(*data)
    assert (len(account["pretraining"]), torch.equal(*encoders)) == (2, False)
    with pytest.raises(KeyboardInterrupt):
        train_member(*data, tmp_path / "state.pt")
    resumed, _ = train_member(*data, tmp_path / "state.pt")
    torch.testing.assert_close(resumed.learnt_weights(), unbroken.learnt_weights(), atol=0, rtol=0)


def test_few_shot_sets_are_nested_and_come_from_the_training_set():
    store, series = members("figure3", "multitask", "figures", values=[0, 3, 10])
    assert [[len(member.train) for member in rounds] for rounds in series] == [
        [1, 2],
        [2, 3],
        [2, 3],
    ]
    sets = []
    for first, second in series[1:]:
        assert first.train[1] == second.train[1]
        run_job(store.root / (ref := first.train[1].corpus))
        sets.append({tree.spaced_forms() for tree in read_conllu(store.path(ref, CORPUS))})
    assert list(map(len, sets)) == [3, 10]
    assert sets[0] < sets[1] < {tree.spaced_forms() for tree in sample_trees("de")}


def test_the_sweep_of_loss_weights_scores_no_test_set():
    plan = plan_of(tiny_config(figures="figure5"))
    for entry in plan.entries_of("figure5"):
        for round_ in plan.store.recipe(entry.ref, FinishExperiment).rounds:
            (data,) = plan.store.recipe(round_.scores, ScoreRound).tests.values()
            assert plan.store.label(data.corpus) == "German-Sample dev"


def test_a_treebanks_own_text_is_its_training_set_without_trees_or_scored_sentences():
    store, ((_, student),) = members("table3", "Ours", pairs={"de": "standin"})
    tagged = store.recipe(student.train[1].corpus, LabelText).data.corpus
    text = store.recipe(store.recipe(tagged, TagText).text, SelectText)
    assert (text.files, list(map(store.label, text.treebanks))) == ((), ["English-StandIn train"])
    listed = {line for ref in text.exclude for line in store.path(ref).read_text().split("\n")}
    for folder in ("English-StandIn", "UD_English-Sample"):
        (test,) = SAMPLE.glob(f"treebanks/{folder}/*test.conllu")
        assert {fingerprint(tree.spaced_forms()) for tree in read_conllu(test)} < listed


def test_the_paper_study_plans_the_licensed_tables_once_their_files_are_there(tmp_path):
    paper = yaml.safe_load((ROOT / "config/paper.yaml").read_text()) | {"repeats": 1}
    assert all(entry.gap for entry in plan_of(paper).entries_of("table4"))
    for name in ("PTB", "CTB"):
        (tmp_path / "data/licensed" / name).mkdir(parents=True)
        for split in ("train", "dev", "test"):
            (tmp_path / f"data/licensed/{name}/{split}.conllu").write_text(name + split)
    plan = plan_of(paper | {"targets": "de", "monolingual": []})
    assert not any(entry.gap for name in ("table3", "table4") for entry in plan.entries_of(name))
    for wanted in ("bert-large-uncased", "bert-base-chinese", "xlnet-large-cased", "GloVe", "zh"):
        assert wanted.lower() in " ".join(map(plan.store.label, plan.downloads())).lower()


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ("table9", "'table9' is not built in; define its experiments, or did you mean 'table8'"),
        ("table3", "tables.table3: pairs: 'it' is not defined"),
        ({"scores": {"title": "Mine"}}, "another output has this name"),
        ({"mine": {"set": {"lstm_sise": 1}}}, "did you mean 'lstm_size'"),
        ({"mine": {"system": "brt"}}, "did you mean 'bert'"),
        ({"mine": {"baseline": "x"}}, "no experiment has the label 'x'"),
        ({"mine": {"rounds": "all"}}, "put `round` in rows or columns"),
        ({"mine": {"values": [1]}}, "go together"),
        ({"mine": {"experiments": {"vary": "epochs"}, "values": 0, "rows": "value"}}, "epochs"),
    ],
)
def test_layout_errors(tables, message):
    with pytest.raises(InputError, match=message):
        plan_of(tiny_config(tables=tables))
