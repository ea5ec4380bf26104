"""Every command of the README and the tutorials, taken from the pages and run as it is written.

The sizes are tiny because the configs, the downloads and `world` are. No command changes.
"""

import lzma
import os
import re
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from following import Reader
from helpers import ROOT, SAMPLE, is_tree, sample_file, sentences_in
from published_sample import environment, sample_published, tiny_form
from publishers import BASES
from studies import plan_of, tiny_config

import treegraft
from treegraft.corpus.conllu import FEATS

pytestmark = pytest.mark.slow

CLONED = "Makefile Snakefile pyproject.toml requirements.lock profiles sample workflow"
KAZAKH = "Бала мектепте кітап оқыды. Ол үйге келді.\n"


@pytest.fixture(scope="module")
def server(transformer):
    with sample_published(transformer) as server:
        yield server


@pytest.fixture(scope="module")
def tiny_world(tmp_path_factory, tagging_model):
    """An environment in which `world` is a tiny model."""
    folder = tmp_path_factory.mktemp("tiny-world")
    options = {"start": tagging_model, "settings": {"gloss_rank": 2, "precision": "float32"}}
    treegraft.train(sample_file("en", "dev"), folder / "model", system="world", **options)
    (folder / "sitecustomize.py").write_text(
        "from pathlib import Path\nfrom treegraft.support import home\n"
        "home.WORLD = Path(__file__).with_name('model')\n"
    )
    return {"PYTHONPATH": os.pathsep.join([str(folder), str(ROOT / "src")])}


@pytest.fixture
def clone(tmp_path, server):
    """An environment for `tmp_path` as an installed clone, with tiny configs."""
    for name in CLONED.split():
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv/bin").symlink_to(Path(sys.executable).parent)
    (tmp_path / ".venv/installed").touch()

    sample = tiny_config(systems=["multitask"], monolingual=["de"])
    files = {
        "config/config.yaml": sample | {"extends": "config.yaml", "name": "sample"},
        "config/laptop.yaml": tiny_form(server, "laptop"),
        # Without --configfile, the workflow would take the sample at its own size.
        "tiny/config.yaml": {"configfile": str(tmp_path / "config/config.yaml")},
    }
    for name, config in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(yaml.safe_dump(config, sort_keys=False))
    server.requests.clear()
    return environment(server, tmp_path) | {"SNAKEMAKE_PROFILE": str(tmp_path / "tiny")}


def needs_xlmr():
    try:
        treegraft.load("world")
    except treegraft.InputError as error:
        if "cannot download" not in str(error):
            raise
        pytest.skip("needs XLM-R")


def trees_in(file):
    return sentences_in(file.read_text("utf-8"))


def trained(step):
    return sorted(re.findall(r"Job \d+: Training: (.*)", step.output))


def test_the_readme(tmp_path, clone, tiny_world, server):
    """The real table is refused for lack of consent. The tutorial gives it, and goes on."""
    (tmp_path / "story.txt").write_text(KAZAKH, "utf-8")
    reader = Reader(tmp_path, clone | tiny_world, refused="config/laptop.yaml").follow("README.md")

    (sample,), (real,), (parse,) = map(reader.ran, ["make table1", "laptop.yaml", "parse world"])
    assert (tmp_path / "results/tables/table1.txt").read_text() in sample.output
    assert re.search(r"needs your consent.*\n\n.*accept_berkeley_licence: true", real.output)
    assert not server.requests
    assert "\troot\t" in parse.output
    assert len(trees_in(tmp_path / "kazakh/trees.conllu")) == 2


def test_the_readmes_tree_is_what_world_gives(tmp_path):
    needs_xlmr()
    readme = (ROOT / "README.md").read_text("utf-8")
    ((command, tree),) = re.findall(r"\$ (echo .*)\n\.\.\.\n([^`]+)```", readme)
    reader = Reader(tmp_path, {})
    reader.type(command)
    assert f"\n{tree}\n" in reader.steps[0].output


def test_the_workflow_tutorial(tmp_path, clone, server, monkeypatch):
    """Files of the sample stand in for the reader's Wolof, at the paths that the page lists."""
    page = "docs/tutorial-workflow.md"
    wolof_files = {
        "test.conllu": sample_file("fr", "test"),
        "dev.conllu": sample_file("fr", "dev"),
        "wo.txt": SAMPLE / "text/fr.txt",
        "stories.wo": SAMPLE / "parallel/en-de/sample.de",  # which the stand-in for Java aligns
        "stories.en": SAMPLE / "parallel/en-de/sample.en",
    }
    for name in re.findall(r"(?m)^data/\S+", (ROOT / page).read_text("utf-8")):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(wolof_files[Path(name).name], tmp_path / name)

    reader = Reader(tmp_path, clone).follow(page)

    dry, first, round_2, renewed, back, german, wolof = reader.ran("snakemake")
    assert "CPU hours" in dry.output
    assert trained(round_2) == ["multitask en-de repeat 1 round 2 member 1"]
    assert set(trained(round_2)) < set(trained(first))
    assert "round 2 member 1: confidence 0.66 -> 0.9" in reader.ran("status")[0].output
    assert trained(renewed) == trained(back) == []

    (listed,), (log,), (scored,) = map(reader.ran, ["ls ", "tail ", "evaluate"])
    assert {"pseudo-labels.conllu", "predictions"} < set(listed.output.split())
    assert "epoch 2" in log.output
    las = yaml.safe_load(reader.ran("scores.json")[0].output)["las"]
    assert re.search(rf"LAS\b.*{las:.2f}", scored.output)

    assert server.sent(BASES["ntrex"])
    rules = set(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", german.output))
    assert rules >= {"extract_wikipedia", "train_tagger", "align_words", "project_vectors"}
    for study, language in ("laptop", "de"), ("wolof", "wo"):
        scores = pd.read_csv(tmp_path / f"results/studies/{study}/tables/scores.tsv", sep="\t")
        last = scores.query(f"final and target == '{language}'").set_index("system")
        rounds = {"delexicalised": 1, "biaffine": 1, "multitask": 4, "bert": 4}
        assert last["round"].to_dict() == rounds
        assert last["las"].between(0, 100, inclusive="neither").all()
    assert {member.split()[1] for member in trained(wolof)} == {"en-wo"}
    assert all(is_tree(tree.heads) for tree in trees_in(tmp_path / "wolof.conllu"))

    # The page's other way: `graft`, from a test set and a text alone.
    monkeypatch.chdir(tmp_path)
    Path("data/wolof/dev.conllu").unlink()
    shutil.rmtree("data/parallel")
    plan = plan_of(yaml.safe_load(Path("wolof.yaml").read_text()) | {"extends": "config/best.yaml"})
    assert plan.rounds[plan.experiment("graft", "en-wo")]


def followed_to_a_treebank(folder, env, trees):
    """Follow the linguist's tutorial, and return the reader and the released trees."""
    reader = Reader(folder, env, trees).follow("docs/tutorial-treebank.md")
    (released,) = folder.glob("UD_Apalai-Stories/*.conllu")
    for file in (
        released,
        *(folder / f"{name}/trees.conllu" for name in ("wolof", "wolof-translated")),
    ):
        assert len(trees_in(file)) == trees
    assert "<svg" in (folder / "story.html").read_text("utf-8")
    assert (folder / "wolof-translated/model/lexicon.tsv").exists()
    return reader, trees_in(released)


def test_the_treebank_tutorial(tmp_path, tiny_world):
    shutil.copy(ROOT / "tests/interlinear/story.flextext", tmp_path / "apalai.flextext")
    shutil.copy(ROOT / "tests/interlinear/words.lift", tmp_path / "apalai.lift")
    (tmp_path / "story.txt").write_text("Ke'a tölumi nasepaka.\n", "utf-8")
    for name, code in ("wolof", "de"), ("english", "en"):
        lines = (SAMPLE / f"parallel/en-de/sample.{code}").read_text("utf-8").splitlines(True)
        (tmp_path / f"{name}.txt").write_text("".join(lines[:110]), "utf-8")

    followed_to_a_treebank(tmp_path, tiny_world, trees=2)

    (story,) = trees_in(tmp_path / "story.conllu")
    assert is_tree(story.heads)
    glossed = trees_in(tmp_path / "texts.conllu")[1]
    assert (glossed.forms[0], glossed.tags[0]) == ("Ke'a", "PRON")  # by the corrected grammar


def test_the_treebank_tutorial_on_apalai_with_the_real_world(tmp_path, shared):
    needs_xlmr()
    files = {f"apalai.{kind}": f"interlinear/apalai.{kind}" for kind in ("flextext", "lift")}
    files |= {"wolof.txt": "translations/wol/ntrex.wol", "english.txt": "translations/wol/ntrex.en"}
    for name, packed in files.items():
        lines = lzma.decompress((shared / f"data/{packed}.xz").read_bytes()).splitlines(True)
        (tmp_path / name).write_bytes(b"".join(lines[:110] if name.endswith(".txt") else lines))
    (tmp_path / "story.txt").write_text("Mame arimi tamorepase kaikuxi a.\n", "utf-8")

    reader, _ = followed_to_a_treebank(tmp_path, {}, trees=20)

    words = [tree.forms for tree in trees_in(tmp_path / "texts.conllu")]
    assert sum(forms.count("ke") for forms in words) >= 3  # the clitics are words
    assert "from words and glosses" in reader.ran("--annotated")[0].output
    assert "passes all 5 levels" in reader.ran("release")[0].output
    (story,) = trees_in(tmp_path / "story.conllu")
    assert is_tree(story.heads)
    # `a` is glossed ERG in the texts, and the story has no glosses.
    assert (story.tags[4], story.column(FEATS)[4]) == ("ADP", "Case=Erg")
    assert story.tags[2] == "VERB"
