"""Which jobs Snakemake runs after a change. The jobs themselves are stand-ins."""

import hashlib
import json
import os
import platform
import re
import shutil
from contextlib import chdir
from pathlib import Path

import pytest
import yaml
from helpers import ROOT, SAMPLE, run
from studies import Run, copy_of_sample, plan_of, tiny_config

from treegraft.methods.self_training import member_seed
from treegraft.store.provenance import source_hash
from treegraft.support.files import read_json

SCORES = "results/tables/scores.tsv"
STAND_INS = {"PYTHONPATH": os.pathsep.join([str(ROOT / "tests/stand_ins"), str(ROOT / "src")])}
# With this threshold each checkpoint says to go on.
SETTINGS = {"rounds": 3, "members": 1, "word_vectors": False}
SETTINGS |= {"stop_on": "source_dev", "stop_threshold": -100}
RUNS = "results/runs/multitask/en-de/repeat-1"
BASE = tiny_config(data_root="my data", settings=SETTINGS)
OVERRIDE = {"round_overrides": [{"system": "multitask", "round": 2, "set": {"confidence": 0.9}}]}


def launch(folder, config=BASE, target=SCORES, *arguments, **options):
    return Run(folder, config, target, *arguments, env=STAND_INS, **options).succeeded()


def member(round_, number=1, pair="en-de", system="multitask"):
    return f"{system} {pair if round_ > 1 else 'en'} repeat 1 round {round_} member {number}"


def command(folder, *arguments, config=BASE):
    (folder / "asked.yaml").write_text(yaml.safe_dump(config))
    done = run("treegraft", *arguments, "asked.yaml", cwd=folder, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    copy_of_sample(folder)
    assert launch(folder).trained == [member(1), member(2), member(3)]
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    """The finished study, moved to another place."""
    return shutil.copytree(finished, tmp_path / "moved", symlinks=True)


def test_one_round_is_changed_and_changed_back(folder):
    before = (folder / SCORES).read_text()
    status = command(folder, "status", "--configfile", config=BASE | OVERRIDE)
    causes = "confidence 0.66 -> 0.9", "follows multitask en-de repeat 1 round 2"
    assert f"retrain (2):\n  {member(2)}: {causes[0]}\n  {member(3)}: {causes[1]}\n" in status

    target = "results/runs/multitask/en-de/repeat-1/round-2/scores.json"
    only = launch(folder, BASE | OVERRIDE, target)
    assert only.jobs == {"train_member": 1, "score_round": 1, "show_round": 1}
    assert only.trained == [member(2)]
    assert json.loads((folder / target).read_text())["confidence"] == 0.9
    assert not (folder / RUNS / "round-3").exists()  # it was the other config's
    assert launch(folder, BASE | OVERRIDE, name="other").trained == [member(3)]
    changed = (folder / SCORES).read_text()
    assert "\t0.90\t" in changed

    assert launch(folder).jobs == {"list_scores": 1}
    assert (folder / SCORES).read_text() == before
    kept = [folder / f"results/studies/{name}/tables/scores.tsv" for name in ("study", "other")]
    assert [path.read_text() for path in kept] == [before, changed]


@pytest.mark.parametrize("name", ["other", "study"], ids=["a new study", "no records"])
def test_another_configs_table_is_never_taken_for_this_ones(folder, name):
    if name == "study":
        shutil.rmtree(folder / ".snakemake")
    config = BASE | {"systems": "biaffine"}
    assert len(launch(folder, config, name=name).trained) == 1
    assert (folder / SCORES).read_text().splitlines()[1].startswith(f"{name}\tbiaffine\t")


def test_comments_order_touching_moving_and_reinstalling_run_nothing(folder, tmp_path):
    installed = tmp_path / "installed"
    for part in ("workflow", "profiles", "envs"):
        shutil.copytree(ROOT / part, installed / part, copy_function=shutil.copy)
    shutil.copy(ROOT / "Snakefile", installed)
    for path in [*folder.glob("my data/**/*"), *folder.glob("results/store/*/*/*.done")]:
        os.utime(path)
    reordered = BASE | {"settings": dict(reversed(SETTINGS.items()))}
    text = "# a comment\n" + yaml.safe_dump(reordered, sort_keys=False)
    assert not launch(folder, text, snakefile=installed / "Snakefile").jobs


@pytest.mark.parametrize(
    ("changes", "trained"),
    [
        ({"targets": ["de", "fr"]}, [member(2, pair="en-fr"), member(3, pair="en-fr")]),
        ({"settings": SETTINGS | {"rounds": 4}}, [member(4)]),
        ({"settings": SETTINGS | {"members": [1, 2, 1]}}, [member(2, 2), member(3)]),
        ({"settings": SETTINGS | {"stop_threshold": 100}}, []),
        ({"systems": {"multitask": {"revision": 2}}}, [member(1), member(2), member(3)]),
    ],
    ids=["language", "round limit", "member", "threshold", "revision"],
)
def test_a_change_trains_only_what_depends_on_it(folder, changes, trained):
    assert launch(folder, BASE | changes).trained == trained


def test_an_override_keeps_to_its_system_and_target(folder):
    systems = {"multitask": None, "mine": {"base": "multitask"}}
    overrides = [
        {"system": "mine", "target": "de", "round": 3, "set": {"epochs": 1}},
        {"target": "fr", "round": 2, "set": {"epochs": 1}},
    ]
    done = launch(folder, BASE | {"systems": systems, "round_overrides": overrides})
    assert done.trained == [member(3, system="mine")]


def test_a_run_records_what_made_it(finished):
    records = [
        json.loads(path.read_text())
        for path in finished.glob("results/store/train_member/*/out/record.json")
    ]
    record = max(records, key=lambda record: record["finished"])
    text = (finished / "my data/text/de.txt").read_bytes()
    assert record["data"][hashlib.sha256(text).hexdigest()] == "de.txt"
    assert record["recipe"]["settings"]["lstm_size"] == 512
    assert record["recipe"]["settings"]["seed"] == member_seed(1, 1, 3, 1)
    assert record["versions"]["python"] == platform.python_version()
    assert (record["source"], record["hardware"]["cores"]) == (source_hash(), os.cpu_count())


def test_status(folder):
    row = command(folder, "status", "--configfile").splitlines()[1]
    assert re.fullmatch(
        r"multitask en-de repeat 1 +3 of 3 +1 of 1 +([\d./]+ +){3}stopped: round limit", row
    )
    record = next(folder.glob("results/store/tag_text/*/out/record.json"))
    record.write_text(record.read_text().replace(source_hash(), "older"))
    with (folder / "my data/text/de.txt").open("a") as file:
        file.write("Noch ein Satz.\n")
    assert f"{member(2)}: the content of my data/text/de.txt" in command(
        folder, "status", "--configfile"
    )
    shutil.copy(SAMPLE / "text/de.txt", folder / "my data/text")
    assert "treegraft's code (1):\n  tag_text de text" in command(folder, "status", "--configfile")


def test_a_failed_language_leaves_the_others_and_a_partial_table(folder):
    config = BASE | {"targets": ["fr", "de"], "settings": SETTINGS | {"rounds": 4}}
    with chdir(folder):
        plan = plan_of(config)
    (french,) = [
        ref
        for ref, label in plan.store.planned.items()
        if ref.startswith("train_tagger") and label == "fr"
    ]
    (folder / plan.store.root / french / "lock").mkdir()  # so that the job cannot start
    failed = Run(folder, config, SCORES, env=STAND_INS)
    assert (failed.ok, failed.trained) == (False, [member(4)])
    (folder / plan.store.root / french / "lock").rmdir()
    status = command(folder, "status", "--configfile", config=config)
    assert f"Failed or killed (1):\n  train_tagger fr: results/store/{french}/fr.log" in status

    target = "results/tables/table1-partial.tsv"
    assert launch(folder, config, target).jobs == {"build_partial_table1": 1}
    rows = [line.split("\t") for line in (folder / target).read_text().splitlines()[1:]]
    assert [(row[0], row[-1] == "unfinished") for row in rows] == [
        ("de", False),
        ("fr", True),
        ("AVG", True),
    ]


def test_clean_deletes_only_unused_results_and_only_when_told(folder):
    shorter = BASE | {"settings": SETTINGS | {"rounds": 2}}

    def members():
        return len(list(folder.glob("results/store/train_member/*/out")))

    listed = command(folder, "clean", config=shorter)
    assert (member(3) in listed, member(2) in listed, members()) == (True, False, 3)
    (folder / "longer.yaml").write_text(yaml.safe_dump({"settings": SETTINGS}))
    kept = command(folder, "clean", "--delete", "asked.yaml,longer.yaml", config=shorter)
    assert (member(3) in kept, members()) == (False, 3)
    command(folder, "clean", "--delete", config=shorter)
    assert members() == 2
    assert launch(folder).trained == [member(3)]  # although the table is still there


def test_a_forced_round_is_trained_again_with_all_that_follows(folder):
    def finished():
        records = (folder / RUNS / f"round-{n}/member-1/record.json" for n in (1, 2, 3))
        return [read_json(record)["finished"] for record in records]

    before = finished()
    forced = launch(folder, BASE, SCORES, "--forcerun", f"{RUNS}/round-2")
    assert forced.trained == [member(2), member(3)]
    assert [old == new for old, new in zip(before, finished(), strict=True)] == [True, False, False]
    assert "Keeping" not in forced.output
    assert all(log.stat().st_size for log in folder.glob("results/store/*/*/*log"))
    assert not list(folder.glob("results/store/*/*/outdated"))
    assert not launch(folder).jobs


def test_a_forced_member_that_fails_keeps_its_old_result(folder):
    path = folder / RUNS / "round-2/member-1"
    before, env = (path / "record.json").read_text(), STAND_INS | {"FAILING_RULE": "train_member"}
    failed = Run(folder, BASE, SCORES, "--forcerun", f"{RUNS}/round-2/member-1", env=env)
    assert (failed.ok, failed.trained) == (False, [member(2)])
    assert "multitask_en-de_repeat_1_round_2_member_1.log" in failed.output
    assert (path / "record.json").read_text() == before
    assert (path / "log").read_text().startswith(f"train_member: {member(2)}")
    assert not list(folder.glob("results/store/*/*/outdated"))


def test_a_deleted_result_is_made_again_and_the_later_jobs_keep_their_logs(folder):
    log = folder / RUNS / "round-3/member-1/log"
    before = log.read_text()
    shutil.rmtree((folder / RUNS / "round-2/member-1/record.json").resolve().parent)
    again = launch(folder)
    assert again.trained == [member(2)]
    assert f"Keeping the result: {member(3)}" in again.output
    assert log.read_text() == before
    assert "in the store already" in next(log.resolve().parent.glob("*.log")).read_text()


def test_the_graph_names_its_jobs(finished):
    assert (
        "job: multitask_en-de_repeat_1_round_2_member_1"
        in launch(finished, BASE, SCORES, "--dag").output
    )


def test_a_module_keeps_all_its_files_under_its_prefix(finished, tmp_path):
    shutil.copytree(finished / "my data", tmp_path / "my data")
    shutil.copytree(finished / "results/store", tmp_path / "parsing/results/store")
    (tmp_path / "Snakefile").write_text(f"""
module parsing:
    snakefile: "{ROOT}/Snakefile"
    config: config["study"]
    prefix: "parsing"

use rule * from parsing as parsing_*

onstart:
    parsing.onstart()
""")
    forced = "--forcerun", f"parsing/{RUNS}/round-3"
    snakefile = tmp_path / "Snakefile"
    done = launch(tmp_path, {"study": BASE}, f"parsing/{SCORES}", *forced, snakefile=snakefile)
    assert done.trained == [member(3)]
    assert "in the store already" not in "".join(map(Path.read_text, tmp_path.rglob("*.log")))
    tables = (place / SCORES for place in (finished, tmp_path / "parsing"))
    assert len({table.read_text().replace("parsing/", "") for table in tables}) == 1
    assert (tmp_path / "parsing" / RUNS / "round-1/scores.json").exists()
    assert not (tmp_path / "results").exists()


def test_treegraft_run_finds_the_workflow_and_its_configs_from_any_folder(tmp_path):
    done = run(
        "treegraft", "run", "-n", "data", "--configfile", "config/cpu.yaml", cwd=tmp_path, text=True
    )
    assert re.search(r"download_wikipedia +4", done.stdout + done.stderr)
    sample = run("treegraft", "run", "-n", "results/parsers/bert/en-de", cwd=tmp_path, text=True)
    assert re.search(r"train_member +4", sample.stdout + sample.stderr)
    assert sample.returncode == 0, sample.stdout + sample.stderr


def test_status_compares_with_what_the_user_last_had_and_lists_what_was_asked_for(folder):
    launch(folder, BASE | OVERRIDE)
    launch(folder)  # back, although the override's members are the newest
    config = BASE | {"tables": {"table6": {"pairs": {"en": "de"}}}}
    launch(folder, config, "downloads", "--forcerun", "downloads")
    config["round_overrides"] = [{"round": 2, "set": {"confidence": 0.8}}]
    status = command(folder, "status", "--configfile", config=config)
    assert f"{member(2)}: confidence 0.66 -> 0.8\n" in status
    assert (status.count("unfinished"), "4 more belong to tables" in status) == (1, True)
    assert (
        command(folder, "status", "--all", "--configfile", config=config).count("unfinished") == 5
    )


def test_a_source_that_is_the_targets_treebank_is_marked_in_every_table(folder):
    german = BASE["languages"]["de"]["treebanks"]
    languages = BASE["languages"] | {"xx": {"family": "X", "treebanks": german}}
    config = BASE | {"languages": languages, "source": "xx", "systems": "biaffine"}
    targets = [SCORES, "results/tables/table1.md", "results/tables/table1-partial.tsv"]
    assert "xx-de is not cross-lingual" in launch(folder, config, *targets).output
    for target in [*targets, "results/tables/table1-partial.txt"]:
        assert "xx-de is not cross-lingual" in (folder / target).read_text()
