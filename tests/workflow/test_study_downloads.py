"""Studies that start from an empty folder, against a local stand-in for the publishers."""

import os
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import ROOT, SAMPLE, TINY, run
from published_sample import GERMAN, environment, routes, sample_published, tiny_form
from publishers import BASES
from studies import Run, build, plan_of

from treegraft import InputError
from treegraft.alignment.links import read_alignments
from treegraft.alignment.mapping import dictionary_of
from treegraft.jobs.downloads import Download, check_downloads
from treegraft.jobs.training import TrainMember
from treegraft.jobs.vectors import ENGLISH, FOREIGN, LINKS, MapVectors
from treegraft.model.vectors.table import Vectors
from treegraft.store.recipe import KINDS
from treegraft.study.prerequisites import (
    CONSENT,
    has_java,
    require_prerequisites,
    write_conda_environment,
)
from treegraft.support.files import read_lines

TABLE = "results/tables/table1.tsv"


@pytest.fixture(scope="module")
def server(transformer):
    with sample_published(transformer) as server:
        yield server


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch, server):
    monkeypatch.chdir(tmp_path)
    server.faults.clear()
    server.requests.clear()


def config(server, downloads=None, **changes):
    return {
        "languages": {
            "en": {"family": "IE.Germanic", "treebanks": "English-EWT"},
            "de": {"family": "IE.Germanic", "treebanks": "German-GSD", "parallel": "europarl"},
        },
        "targets": ["de"],
        "train_sentences": 40,
        "systems": {"multitask": None},
        "settings": TINY | {"rounds": 2, "members": 1},
        "downloads": routes(server) | {"accept_berkeley_licence": True} | (downloads or {}),
        **changes,
    }


def planned(plan, rule):
    return [ref for ref in plan.store.planned if ref.startswith(f"{rule}/")]


def test_the_whole_pipeline_from_the_publishers_hosts(server, tmp_path):
    """With the real aligner if BERKELEY_JAR names its jar and there is Java.

    This runs `gpu.yaml`. The test of the workflow's tutorial runs `laptop.yaml`.
    """
    jar = Path(os.environ.get("BERKELEY_JAR", ""))
    is_real = jar.is_file() and has_java()
    server.jar(jar.read_bytes() if is_real else "the aligner")
    env, study = environment(server, tmp_path, not is_real), tiny_form(server, "gpu")
    study["settings"] |= {"rounds": 2, "members": 2}

    refused = Run(
        tmp_path, study, TABLE, "--config", "downloads={accept_berkeley_licence: false}", env=env
    )
    assert (refused.ok, refused.jobs, server.requests) == (False, {}, [])
    assert "research and education only" in refused.output
    (command,) = re.findall(r"^ +\S*snakemake (.*)", refused.output, re.MULTILINE)
    done = run("snakemake", *shlex.split(command), cwd=tmp_path, env=env, text=True)
    server.jar("the aligner")
    assert done.returncode == 0, done.stderr

    rules = set(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", done.stderr))
    assert rules >= {
        *("download_treebank", "download_wikipedia", "download_vectors", "download_aligner"),
        *("tokenise_parallel", "align_words", "project_vectors", "extract_wikipedia"),
        *("download_tagger", "tag_text", "score_tagger"),
        *("embed_corpus", "label_text", "train_member"),
    }
    assert server.sent(BASES["europarl"])
    assert not (tmp_path / "data").exists()
    (files,) = tmp_path.glob("results/store/align_words/*/out")
    pairs = dictionary_of(read_alignments(files / LINKS, files / ENGLISH, files / FOREIGN))
    assert ("und", "and") in pairs
    row = pd.read_csv(tmp_path / TABLE, sep="\t", index_col="language").loc["de"]
    cells = row.filter(regex="^cross_.*_las").astype(float)
    systems = "delexicalised", "biaffine", "multitask", "bert"
    assert list(cells.index) == [f"cross_{system}_las" for system in systems]
    assert cells.between(0, 100, inclusive="neither").all()
    scores = pd.read_csv(tmp_path / "results/tables/scores.tsv", sep="\t")
    last = scores.query("final").set_index("system")
    assert last["round"].tolist() == [1, 1, 2, 2]
    assert (last.loc[["multitask", "bert"], "members"] > 1).all()


@pytest.mark.parametrize(
    ("programs", "start", "end"),
    [
        (["apt-get"], "sudo apt-get install default-jre-headless && snakemake", "true}'"),
        (["apt-get", "conda"], "snakemake", "--sdm conda --config '" + CONSENT + "'"),
        (["java"], "snakemake", "--sdm conda --config '" + CONSENT + "'"),
    ],
)
def test_one_command_mends_the_lack_of_java_and_of_consent(
    server, tmp_path, monkeypatch, programs, start, end
):
    for program in programs:  # this Java fails, as macOS's does until one is installed
        (tmp_path / program).write_text("#!/bin/sh\nexit 1\n")
        (tmp_path / program).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    plan = plan_of(tiny_form(server, "laptop"))
    with pytest.raises(InputError, match=r"needs Java.* and your consent") as raised:
        require_prerequisites(plan.store, plan.store.planned, ["snakemake", TABLE], False)
    command = str(raised.value).strip().splitlines()[-1].strip()
    assert (command.startswith(f"{start} {TABLE}"), command.endswith(end)) == (True, True)
    with pytest.raises(InputError, match="research and education only"):
        build(plan, *planned(plan, "download_aligner"))
    assert not server.requests

    study = tiny_form(server, "laptop")
    study["downloads"]["accept_berkeley_licence"] = True
    plan = plan_of(study)
    plan_of(tiny_form(server, "laptop"))  # as `treegraft status` would, which withdraws nothing
    require_prerequisites(plan.store, plan.store.planned, ["snakemake", TABLE], uses_conda=True)


def test_the_conda_environment_has_java_and_finds_its_checkout_from_any_prefix(server, tmp_path):
    checkout, store = tmp_path / "my checkout", plan_of(config(server)).store
    shutil.copytree(ROOT / "envs", checkout / "envs")
    with pytest.raises(InputError, match="needs a checkout"):
        write_conda_environment(store, checkout)
    (checkout / "pyproject.toml").touch()
    *packages, pip = yaml.safe_load(write_conda_environment(store, checkout).read_text())[
        "dependencies"
    ]
    assert "openjdk=17" in packages
    assert list(map(shlex.split, pip["pip"])) == [
        ["-c", f"{checkout}/requirements.lock"],
        ["-e", f"{checkout}[fasttext]"],
    ]


def test_from_an_empty_folder_to_table1_through_every_download_rule(server, tmp_path):
    env = environment(server, tmp_path)
    systems = {"bert": {"transformer": "tiny/bert", "transformer_layers": 1}}
    published = config(server, systems=systems)
    projected = config(server, systems=systems, vectors={"method": "projection", "glove": 50})
    server.fail("de_gsd-ud-test", times=1, status=503, retry_after="0")
    server.fail("wiki.de.vec", times=1, cut_after=500)

    first, second = (
        Run(tmp_path, c, "downloads", env=env).succeeded() for c in (published, projected)
    )
    assert set(first.jobs + second.jobs) == {"downloads"} | {
        rule for rule in KINDS if rule.startswith("download_")
    }
    notice = first.errors[: first.errors.index("Finished jobid")]
    assert re.search(r"fasttext_wiki +2 +[\d,.]+ +CC BY-SA 3.0", notice)
    assert "research and education only" in second.output
    assert "fasttext_wiki" not in second.output

    server.requests.clear()  # from here on, as on a compute node
    prepared = Run(tmp_path, projected, "data", env=env).succeeded()
    assert "de text: only 30 usable sentences of 15,000 asked for" in prepared.output
    assert not prepared.trained
    finished = Run(tmp_path, projected, TABLE, env=env).succeeded()
    assert finished.jobs.keys().isdisjoint(prepared.jobs)
    assert not server.requests
    table = pd.read_csv(tmp_path / TABLE, sep="\t", index_col="language")
    assert table.loc["de", "treebank"] == "German-GSD"
    assert 0 < table.loc["de", "cross_bert_las"] <= table.loc["de", "cross_bert_uas"]
    (text,) = tmp_path.glob("results/store/select_text/*/out/text.txt")
    assert text.read_text().splitlines() == GERMAN[:30]  # no heading, duplicate or test sentence


def test_each_failure_names_its_source_and_the_way_round(server, tmp_path):
    server.fail("udpipe", web_page=True)
    server.fail("wiki.de.vec", status=404)
    wrong_hash = {"checksums": server.checksums | {"de.txt": "0" * 64}}
    failed = Run(tmp_path, config(server, wrong_hash), "downloads", "--keep-going")
    errors = dict(re.findall(r"^error: (\w+): (.*)", failed.output, re.MULTILINE))
    assert (failed.ok, "Traceback" in failed.output) == (False, False)
    assert errors.keys() == {"udpipe", "fasttext_wiki", "alignment_matrices"}
    assert "by hand at data/udpipe/german-gsd.udpipe" in errors["udpipe"]
    assert re.search("404.*by hand at data/vectors/wiki.de.vec", errors["fasttext_wiki"])
    assert re.search(
        "SHA-256.*data/vectors/alignment_matrices/de.txt", errors["alignment_matrices"]
    )
    plan = plan_of(config(server))
    assert sum(not plan.store.path(ref).exists() for ref in plan.downloads()) == 3


def test_check_downloads_says_what_is_missing_and_fetches_nothing(server, tmp_path):
    server.fail("wiki.de.vec", status=404)
    systems = {"bert": {"transformer": "tiny/bert"}, "multitask": {"transformer": "no/such"}}
    env = {"HF_HUB_OFFLINE": "0", "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path / "hub")}
    checked = Run(tmp_path, config(server, systems=systems), "check_downloads", env=env)
    missing = dict(re.findall(r"^missing: (\w+): (.*)", checked.output, re.MULTILINE))
    assert (checked.ok, "Traceback" in checked.output) == (False, False)
    assert missing.keys() == {"fasttext_wiki", "transformers"}, checked.output
    assert re.search("404.*by hand at data/vectors/wiki.de.vec", missing["fasttext_wiki"])
    assert re.search("no/such/resolve/main: config.json: .*404", missing["transformers"])
    assert "needed: 13. Available: 11. Missing: 2. No answer: 0." in checked.output
    assert server.sent() == server.sent("/api/")  # the list of a snapshot's files
    assert not list(tmp_path.glob("results/store/*/*/out"))


def test_what_is_downloaded_is_not_asked_for_again(server):
    plan = plan_of(config(server))
    build(plan, *planned(plan, "download_tagger"))
    server.fail("udpipe", status=404)
    summary = "Downloads still needed: 9. Available: 9. Missing: 0. No answer: 0."
    assert check_downloads(plan.store, plan.downloads()) == ([summary], True)


def test_a_connection_that_is_always_cut_leaves_nothing(server, monkeypatch):
    monkeypatch.setattr("treegraft.catalogue.http.sleep", lambda _: None)
    server.fail("udpipe", cut_at=100)
    plan = plan_of(config(server))
    (ref,) = planned(plan, "download_tagger")
    with pytest.raises(InputError, match=r"udpipe: .*by hand at data/udpipe/german-gsd.udpipe"):
        build(plan, ref)
    assert {p.name for p in (plan.store.root / ref).iterdir()} <= {
        "recipe.json",
        "advice.json",
        "lock",
    }


def test_local_files_win_one_by_one(server, tmp_path):
    def wanted():
        plan = plan_of(config(server))
        return {plan.store.label(ref) for ref in plan.downloads()}

    everything = wanted()
    local = ["ud-treebanks-v2.2/UD_German-GSD/de_gsd-ud-dev.conllu.xz", "udpipe/german-gsd.udpipe"]
    local += ["vectors/wiki.en.vec.gz", "wikipedia/dewiki-latest-pages-articles.xml.bz2"]
    for path in local:
        (tmp_path / "data" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "data" / path).write_text(path)
    assert wanted() == everything - {
        "de_gsd-ud-dev.conllu",
        "german-gsd-ud-2.2-conll18-180430.udpipe",
        "wiki.en.vec",
        "20231101.de.parquet",
    }
    assert len(everything - wanted()) == 4


def test_a_mirror_is_no_part_of_any_key(server):
    assert plan_of(config(server)).outcomes == plan_of(config(server, {"mirrors": {}})).outcomes


@pytest.mark.parametrize(("method", "shift"), [("published", 1), ("aligned", 0)])
def test_published_vectors(server, method, shift):
    plan = plan_of(config(server, vectors={"method": method, "words": 3}))
    vectors = Vectors.load(build(plan, plan.pools.vectors("de")))
    served = server.files["/fasttext/vectors-wiki/wiki.de.vec"].decode().splitlines()[1:4]
    assert vectors.words == [line.split()[0] for line in served]
    rows = np.array([line.split()[1:] for line in served], float)
    assert vectors.matrix.tolist() == np.roll(rows, shift, axis=1).tolist()


def test_mapped_vectors_from_a_dump_and_ntrex(server):
    pytest.importorskip("eflomal")
    fasttext = {"english_text": str(SAMPLE / "parallel/en-de/sample.en"), "size": 16, "epochs": 1}
    vectors = {"method": "mapped", "aligner": "eflomal", "fasttext": fasttext | {"min_count": 1}}
    study = config(server, vectors=vectors, text={"wikipedia": 20261201})
    study["languages"]["de"]["parallel"] = "ntrex"
    plan = plan_of(study)
    (ref,) = planned(plan, "map_vectors")
    mapped, recipe = Vectors.load(build(plan, ref)), plan.store.recipe(ref, MapVectors)
    unmapped, english = (Vectors.load(plan.store.path(r)) for r in (recipe.vectors, recipe.english))
    assert (
        list(read_lines(plan.store.path(*planned(plan, "extract_wikipedia"), "text.txt"))) == GERMAN
    )
    assert mapped.coverage(["Stadtbibliotheken"]) == {"own_vector": 0, "any_vector": 100}

    # eflomal takes no seed, so what follows must hold whichever words it linked this time.
    files = (plan.store.path(recipe.alignments, name) for name in (LINKS, ENGLISH, FOREIGN))
    pairs = [
        (word, translation)
        for word, translation in dictionary_of(read_alignments(*files))
        if None not in (unmapped.row(word), english.row(translation))
    ]
    assert ("und", "and") in pairs

    def directions(vectors, side):
        rows = vectors.lookup([pair[side] for pair in pairs])
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    # No rotation gives a greater sum of cosines than the sum of the singular values.
    before, after = (directions(v, 0).T @ directions(english, 1) for v in (unmapped, mapped))
    assert after.trace() == pytest.approx(np.linalg.norm(before, "nuc"), rel=1e-3)
    assert after.trace() > before.trace()


@pytest.mark.parametrize(
    ("downloads", "changes", "message"),
    [
        (
            {"offline": True},
            {},
            r"no file data/ud-treebanks-v2.2/.*en_ewt-ud-dev.conllu.*offline",
        ),
        ({"mirrors": {"udpip": "http://127.0.0.1"}}, {}, "did you mean 'udpipe'"),
        ({"mirrors": {"udpipe": "http://[x"}}, {}, "is no http"),
        ({}, {"data_root": "typo"}, "there is no folder typo"),
        ({}, {"vectors": {"method": "projection", "glove": 77}}, "glove has nothing for '77d'"),
    ],
)
def test_what_cannot_be_downloaded_fails_before_any_job(server, downloads, changes, message):
    with pytest.raises(InputError, match=message):
        plan_of(config(server, downloads, **changes))


def shipped(name, **changes):
    return plan_of({"extends": f"{name}.yaml"} | changes)


def test_the_cpu_study_needs_no_data_root():
    notice = shipped("cpu").download_notice()
    assert re.findall(r"^(\w+) +(\d+) ", notice, re.MULTILINE) == [
        ("wikipedia_snapshot", "3"),
        ("glove", "1"),
        ("ntrex", "4"),
        ("ud", "9"),
        ("total", "17"),
    ]


def test_the_paper_study():
    plan = shipped("paper", repeats=1)
    # Round 1 serves all targets and English. The 20 members of rounds 2 to 8 are each target's own.
    # Those of `graft` serve all targets.
    assert len(planned(plan, "train_member")) == 2 * (5 + 21 * 20) + 1 + 17 + 4 * 21
    assert len(plan.study.monolingual) == 22

    def transformer(pair):
        member = plan.rounds[plan.experiment("bert", pair)][0].team.members[0]
        return plan.store.recipe(member, TrainMember).settings.transformer

    assert "german" in transformer("de-de")
    assert transformer("en-de") == transformer("fr-fr") == transformer("en-en")


def test_a_new_language_and_release_take_only_config():
    languages = {
        "en": {"family": "IE.Germanic", "treebanks": "English-EWT"},
        "sv": {"family": "IE.Germanic", "treebanks": "Swedish-Talbanken", "has_dev": False},
    }
    study = {"targets": ["sv"], "monolingual": [], "tables": [], "figures": []}
    plan = shipped("paper", ud_release="2.15", languages=languages, **study)
    paths = {plan.store.recipe(r, Download).remote.path for r in planned(plan, "download_treebank")}
    assert "UD_Swedish-Talbanken/r2.15/sv_talbanken-ud-test.conllu" in paths
    assert not any("talbanken-ud-dev" in path for path in paths)
