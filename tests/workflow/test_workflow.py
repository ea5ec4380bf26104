"""The real workflow, on tiny data."""

import json
import re
import shutil
import sys
from collections import Counter
from contextlib import chdir
from itertools import chain
from pathlib import Path

import pandas as pd
import psutil
import pytest
import yaml
from helpers import ROOT, SAMPLE, TINY, run, sample_file, sample_trees
from studies import Run, copy_of_sample, plan_of, tiny_config
from udtools.udeval import evaluate, load_conllu_file
from ufal import udpipe

import treegraft
from treegraft.corpus.files import read_conllu, write_conllu
from treegraft.model.vectors.table import Vectors
from treegraft.reading.treebanks import read_trees
from treegraft.store.recipe import KINDS, Recipe, parents
from treegraft.study.yaml_files import overlaid
from treegraft.support.files import read_json

TABLE = "results/tables/table1.tsv"
RUNS = "results/runs/bert/en-de/repeat-1"


@pytest.fixture(scope="module")
def study(tmp_path_factory, xlmr):
    """Three rounds of `bert`, and a `multitask` whose stopping rule ends it after two."""
    folder = tmp_path_factory.mktemp("a study's folder")
    systems = {
        "multitask": {"stop_on": "target_change", "stop_threshold": 101},
        "bert": {
            "transformer": str(xlmr),
            "transformer_layers": [1, 2],
            "members": [2, 1],
            "standardise": True,
            "stop_on": "source_dev",
            "stop_threshold": -100,
        },
    }
    settings = TINY | {"rounds": 3, "members": 1}
    config = tiny_config(systems=systems, settings=settings, monolingual=["en"])
    config["disclaimer"] = "These are no measure of the method."
    return folder, config, Run(folder, config, TABLE).succeeded()


def test_rounds_run_until_the_rule_or_the_limit_stops_them(study):
    folder, _, first = study
    assert first.trained == [
        "bert en repeat 1 round 1 member 1",
        "bert en repeat 1 round 1 member 2",
        "bert en-de repeat 1 round 2 member 1",
        "bert en-de repeat 1 round 3 member 1",
        "multitask en repeat 1 round 1 member 1",
        "multitask en-de repeat 1 round 2 member 1",
    ]
    assert first.jobs["embed_corpus"] == 5  # English train, dev and test; German text and test
    assert "no measure of the method" in first.output
    opening = first.errors.splitlines()[1]  # after Snakemake has named its profile
    assert re.match(r"Study 'study', from .*study.yaml: multitask, bert from en to de", opening)
    assert "GPU hours" in first.output
    scores = pd.read_csv(folder / "results/tables/scores.tsv", sep="\t").query("target == 'de'")
    assert scores[["system", "round", "members", "confidence"]].fillna(0).to_numpy().tolist() == [
        ["multitask", 1, 1, 0],
        ["multitask", 2, 1, 0.66],
        ["bert", 1, 2, 0],
        ["bert", 2, 1, 0.66],
        ["bert", 3, 1, 0.69],
    ]
    by_rule, by_limit = scores["stopped"].dropna()
    assert ("held-out target words changed" in by_rule, by_limit) == (True, "round limit")


@pytest.mark.parametrize("system", ["multitask", "bert"])
def test_the_table_holds_the_official_score_of_the_exported_parser(study, tmp_path, system):
    folder, _, _ = study
    parser = treegraft.load(folder / f"results/parsers/{system}/en-de", device="cpu")
    write_conllu(tmp_path / "parsed", parser.annotate(sample_trees("de", "test")))
    official = evaluate(
        *map(load_conllu_file, map(str, [sample_file("de", "test"), tmp_path / "parsed"]))
    )
    table = pd.read_csv(folder / TABLE, sep="\t", index_col="language")
    assert list(table.index) == ["en", "de", "AVG"]
    assert table[f"mono_{system}_las"].isna().tolist() == [False, True, False]
    for metric in ("uas", "las"):
        cell = table.loc["de", f"cross_{system}_{metric}"]
        assert cell == pytest.approx(100 * official[metric.upper()].f1, abs=0.005)


def test_the_tables_report_the_taggers_accuracy(study):
    folder, _, _ = study
    (tagger,) = folder.glob("results/store/train_tagger/*/out/tagger.udpipe")
    gold = sample_trees("de", "test")
    model, words = udpipe.Model.load(str(tagger)), "\n".join(" ".join(s.forms) for s in gold)
    pipeline = udpipe.Pipeline(model, "horizontal", "", udpipe.Pipeline.NONE, "conllu")
    rows = [line.split("\t") for line in pipeline.process(words).split("\n") if line[:1].isdigit()]
    right = [row[3] == tag for row, tag in zip(rows, chain(*(s.tags for s in gold)), strict=True)]
    expected = 100 * sum(right) / len(right)
    scores = pd.read_csv(folder / "results/tables/scores.tsv", sep="\t", index_col="target")
    assert scores.loc["de", "tagger_upos"].tolist() == pytest.approx([expected] * 5, abs=0.005)
    assert scores.loc["en", "tagger_upos"].isna().all()
    assert f"{expected:.2f}" in (folder / "results/tables/table1.txt").read_text()


def test_teachers_give_trees_of_long_sentences(study):
    labelled = list(study[0].glob("results/store/label_text/*/out/corpus.conllu"))
    assert len(labelled) == 5  # three teachers, and two readings of the held-out text
    assert min(len(tree) for path in labelled for tree in read_trees(path)) > 10


def test_another_study_and_back_trains_nothing(study):
    folder, config, _ = study
    table = (folder / TABLE).read_text()
    other = Run(folder, config | {"monolingual": []}, TABLE, name="other").succeeded()
    assert "\nen\t" not in (folder / TABLE).read_text()
    back = Run(folder, config, TABLE).succeeded()
    assert (folder / TABLE).read_text() == table
    assert (other.jobs + back.jobs).keys() <= {"list_scores", "build_table1", "export_parser"}


def trees_of(sentences):
    return [(tree.forms, tree.heads, tree.relations) for tree in sentences]


@pytest.mark.parametrize(("system", "members"), [("bert", [2, 1, 1]), ("multitask", [1, 1])])
def test_every_round_and_member_is_found_by_its_name(study, system, members):
    folder, gold = study[0], sample_trees("de", "test")
    scores = pd.read_csv(folder / "results/tables/scores.tsv", sep="\t")
    scores = scores.query("system == @system and target == 'de'").set_index("round")
    runs = folder / f"results/runs/{system}/en-de/repeat-1"
    assert len(list(runs.iterdir())) == len(members)
    for number, count in enumerate(members, 1):
        round_ = runs / f"round-{number}"
        las = read_json(round_ / "scores.json")["las"]
        assert las == pytest.approx(scores.loc[number, "las"], abs=0.005)
        predicted = trees_of(read_trees(round_ / "predictions/German-Sample.conllu"))
        assert trees_of(treegraft.load(round_, device="cpu").annotate(gold)) == predicted
        assert (round_ / "pseudo-labels.conllu").exists() == (number > 1)
        assert len(list(round_.glob("member-*/log"))) == count
        for member in (round_ / f"member-{k}" for k in range(1, count + 1)):
            log, curve = (member / "log").read_text(), pd.read_csv(member / "curve.tsv", sep="\t")
            assert f"round {number} {member.name.replace('-', ' ')}" in log
            assert curve["chosen"].sum() == 1
            logged = re.findall(r"^epoch \d+: loss ([\d.]+)", log, re.MULTILINE)
            assert curve["loss"].tolist() == pytest.approx(list(map(float, logged)), abs=1e-3)
            parsed = trees_of(treegraft.load(member, device="cpu").annotate(gold))
            assert (parsed == predicted) == (count == 1)


def test_a_languages_data_is_found_by_its_name(study):
    data, round_2 = study[0] / "results/data/de", study[0] / RUNS / "round-2"
    tagged = list(read_trees(round_2 / "pseudo-labels.conllu"))
    assert len(tagged) == len((data / "text.txt").read_text().splitlines()) == 20
    assert [s.tags for s in read_conllu(data / "tagged.conllu")] == [s.tags for s in tagged]
    links, words = ((data / f"links/training.{end}").read_text() for end in ("align", "de"))
    assert len(links.splitlines()) == len(words.splitlines()) > 0
    assert set(Vectors.load(data).words) <= set(words.lower().split()) | set(words.split())


def test_the_folders_show_an_override_of_round_2_and_its_undoing(study):
    folder, config, _ = study
    runs = folder / RUNS

    def shown():
        files = filter(Path.is_file, runs.rglob("[!.]*"))
        return {path.relative_to(runs).as_posix(): path.read_bytes() for path in files}

    before = shown()
    (runs / "round-3/notes.txt").write_text("mine")
    override = {"round_overrides": [{"system": "bert", "round": 2, "set": {"confidence": 0.9}}]}
    only = Run(folder, config | override, f"{RUNS}/round-2/member-1").succeeded()
    assert only.jobs == {"train_member": 1, "show_member": 1}
    recipe = read_json(runs / "round-2/member-1/record.json")["recipe"]
    assert recipe["train"][-1]["weight"] == 0.9
    now = shown()
    assert {name for name in now if not name.startswith(("round-1", "round-2/member-1/"))} == {
        "round-3/notes.txt"
    }
    assert all(now[name] == before[name] for name in before if name.startswith("round-1"))
    assert "Nothing to be done" in Run(folder, config, TABLE).succeeded().output
    assert shown() == before | {"round-3/notes.txt": b"mine"}


def test_a_broken_treebank_names_its_line_and_leaves_no_result(tmp_path):
    root = copy_of_sample(tmp_path)
    (root / "treebanks/UD_English-Sample/en_sample-ud-train.conllu").write_text("# c\n1\tword\n")
    config = tiny_config(data_root="my data")
    failed = Run(tmp_path, config, TABLE, "--until", "prepare_treebank")
    assert not failed.ok
    assert "en_sample-ud-train.conllu:2: found 2 columns, need 10" in failed.output
    assert "Traceback" not in failed.output
    (log,) = [
        path for path in tmp_path.glob("results/store/*/*/*.log") if "error" in path.read_text()
    ]
    assert not any(map(Path.is_dir, log.parent.iterdir()))
    assert not list(log.parent.glob("*.done"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the fork server")
def test_jobs_find_their_imports_done_and_leave_a_benchmark_and_no_process(tmp_path):
    options = "--cores", 1, "-s", ROOT / "Snakefile", "--until", "tokenise_parallel"
    environment = {"PYTHONPROFILEIMPORTTIME": "1"}  # each job's log then lists what it imports
    done = run("snakemake", TABLE, *options, cwd=tmp_path, env=environment, cold=True, text=True)
    assert not done.returncode, done.stderr[-3000:]
    logs = list(tmp_path.glob("results/store/tokenise_parallel/*/*.log"))
    assert len(logs) == 2
    for log in logs:
        assert "sacremoses" in log.read_text() and "pydantic" not in log.read_text()
        (used,) = pd.read_csv(log.with_suffix(".benchmark.tsv"), sep="\t").itertuples()
        assert used.s > 0 and used.cpu_time > 0 and 20 < used.max_rss < 2000
    folders = [process.info["cwd"] for process in psutil.process_iter(["cwd"])]
    assert str(tmp_path) not in folders


def test_a_bad_config_stops_before_any_job(tmp_path):
    failed = Run(tmp_path, tiny_config(repeat=2), TABLE)
    assert not failed.ok
    assert "config: unknown key 'repeat'; did you mean 'repeats'?" in failed.output
    assert "Traceback" not in failed.output
    assert not (tmp_path / "results").exists()


def test_an_exported_parser_follows_the_config_without_snakemakes_records(study):
    folder, config, _ = study
    target = "results/parsers/bert/en-de"
    shorter = config | {"round_overrides": [{"system": "bert", "round": 1, "set": {"rounds": 1}}]}
    for each, rounds in ((shorter, 1), (config, 3)):
        shutil.rmtree(folder / ".snakemake")
        assert not Run(folder, each, target).succeeded().trained
        assert json.loads((folder / target / "parser.json").read_text())["about"]["round"] == rounds


def test_the_rules_name_every_input_of_their_jobs(tmp_path):
    """For all of the sample, with the kinds of job that it lacks."""
    config = {"systems": {"bert": {"fine_tune": True}, "arcswift": {"train_on_detected": True}}}
    config |= {"settings": {"stop_on": "limit"}, "vectors": {"method": "mapped"}}
    sides = [f"parallel/en-de/sample.{code}" for code in ("de", "en")]
    sample = yaml.safe_load((ROOT / "config/config.yaml").read_text())
    sample["languages"]["de"]["translations"] = sides
    config = overlaid(sample, config | {"data_root": str(SAMPLE)})
    config["tables"]["translated"] = {"system": "translated", "pairs": {"en": ["de"]}}
    printed = Run(tmp_path, config, "--d3dag").succeeded().output
    (graph,) = (json.loads(line) for line in printed.splitlines() if line.startswith('{"nodes"'))
    rules = {node["id"]: node["value"]["rule"] for node in graph["nodes"]}
    found = Counter((rules[link["u"]], rules[link["v"]]) for link in graph["edges"])
    with chdir(tmp_path):
        store = plan_of(config).whole().store
    expected = Counter(
        (parent.split("/")[0], ref.split("/")[0])
        for ref in store.planned
        for parent in parents(store.recipe(ref, Recipe))
    )
    assert {link: count for link, count in found.items() if link[1] in KINDS} == expected
