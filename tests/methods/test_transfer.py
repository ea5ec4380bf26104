"""`treegraft transfer`, on tiny data and a tiny transformer."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import (
    SAMPLE,
    TINY,
    conllu_of,
    counted_by_hand,
    run,
    sample_file,
    sample_trees,
    sentences_in,
)
from typer.testing import CliRunner

import treegraft
from treegraft.cli import app
from treegraft.corpus.conllu import FEATS, LEMMA, XPOS
from treegraft.corpus.files import read_conllu, write_conllu
from treegraft.jobs.downloads import DownloadTransformer, download_notice
from treegraft.jobs.loading import assemble
from treegraft.jobs.training import TrainMember
from treegraft.jobs.treebanks import CORPUS
from treegraft.methods.transfer import steps
from treegraft.model.familiarity import familiarity
from treegraft.model.nn.transformer.pretrained import load_tokeniser
from treegraft.store.store import Store

TEXT, SOURCE = SAMPLE / "text/de.txt", sample_file("en", "test")


def arguments(folder, transformer, *more, output="model"):
    own = {"transformer": transformer, "transformer_layers": 1, "tuning_from": 1, "members": 1}
    own |= TINY | {"attention_size": 16, "text_sentences": 20, "epochs": 1}
    given = ["transfer", "--source", SOURCE, "-o", folder / output, "--cache", folder / "cache"]
    return [*map(str, given), *(f"--set={k}={v}" for k, v in own.items()), *map(str, more)]


@pytest.fixture
def transfer(tmp_path, transformer, monkeypatch):
    """Runs the command in this process. Gives its messages and its plan."""
    plans, plan_transfer = [], steps.plan_transfer
    monkeypatch.setattr(
        steps, "plan_transfer", lambda *a: plans.append(plan_transfer(*a)) or plans[-1]
    )

    def transfer(*more, **options):
        given = arguments(tmp_path, options.pop("encoder", transformer), *more, **options)
        done = CliRunner().invoke(app, given, catch_exceptions=False)
        assert (done.exit_code, done.stdout) == (0, "")
        return done.stderr, plans and plans[-1]

    return transfer


def test_the_command_goes_on_after_ctrl_c_and_leaves_a_model(tmp_path, xlmr):
    (folder := tmp_path / "it's my folder").mkdir()
    more = TEXT, "--language", "de-x-Mine", "--quick", "--set", "rounds=1", "--word-chars", ":"
    given = arguments(folder, xlmr, *more, "--set", "epochs=60", "--set", "patience=60")
    with subprocess.Popen(
        [Path(sys.executable).with_name("treegraft"), *given],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as first:
        assert any(b"epoch 1:" in line for line in first.stderr)
        os.killpg(first.pid, signal.SIGINT)
        assert b"Traceback" not in first.stderr.read()
    assert {path.name for path in folder.iterdir()} == {"cache"}
    done = run("treegraft", *given, cwd=folder, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert "resuming after" in done.stderr
    assert "Step 2 of 3: Scoring" in done.stderr
    assert {path.name for path in folder.iterdir()} == {"cache", "model"}
    (folder / "story").write_text("Ma:ta ku.")
    parsed = CliRunner().invoke(
        app, ["parse", str(folder / "model"), "--text", str(folder / "story")]
    )
    assert sentences_in(parsed.stdout)[0].forms == ["Ma:ta", "ku", "."]
    assert "not measured" in (folder / "model/README.md").read_text()


def test_a_second_language_reuses_the_work_on_the_source(transfer):
    transfer(TEXT, "--language", "de")
    told, _ = transfer(SAMPLE / "text/fr.txt", "--language", "fr", output="second")
    jobs = re.findall(r"Step \d+ of \d+: ([\w ]+):", told)
    assert sorted(jobs) == ["Computing features", "Finishing", "Scoring", "Teaching", "Training"]


def test_own_trees_bring_their_labels_and_are_cross_validated(transfer, tmp_path):
    trees = sample_trees("de", "dev")[:8]
    trees = [
        t.with_tree(t.heads, [r.replace("det", "clf:mine") for r in t.relations]) for t in trees
    ]
    trees = [
        t.with_columns({LEMMA: t.forms, XPOS: ["mine"] * len(t), FEATS: ["Own=Yes"] * len(t)})
        for t in trees
    ]
    write_conllu(tmp_path / "few.conllu", trees)
    given = "--quick", "--cross-validate", "--annotated", tmp_path / "few.conllu"
    told, plan = transfer(TEXT, "--language", "de", *given)
    member = json.loads((tmp_path / "model/member-1.json").read_text())
    assert "clf:mine" in member["vocabularies"]["relations"]
    assert {">ung", "=und"} <= set(member["vocabularies"]["affixes"])
    pipeline = treegraft.load(tmp_path / "model")
    assert pipeline.temperature > 1
    ((word, *_),) = pipeline.parse([["Der", "Hund"]])
    assert (word["xpos"], word["feats"], word["lemma"]) == ("mine", {"Own": "Yes"}, "Der")
    store, gold, predicted, tagged = Store(tmp_path / "cache/store"), [], [], []
    for trial in plan.trials:
        held, round_ = trial.held_out, trial.round_
        parser = assemble(round_.team, round_.reads, store)
        for data in store.recipe(round_.team.members[0], TrainMember).train:
            seen = {tree.spaced_forms() for tree in read_conllu(store.path(data.corpus, CORPUS))}
            assert not seen & {tree.spaced_forms() for tree in held}
        gold += held
        predicted += parser.annotate(tree.words_only() for tree in held)
        tagged += parser.annotate(tree.words_only().with_tags(tree.tags) for tree in held)
    assert sorted(tree.spaced_forms() for tree in gold) == sorted(
        tree.spaced_forms() for tree in trees
    )
    write_conllu(tmp_path / "gold", gold)
    write_conllu(tmp_path / "predicted", predicted)
    uas, las = counted_by_hand(tmp_path / "gold", tmp_path / "predicted")
    assert f"cross-validation: {uas:.1f} UAS, {las:.1f} LAS" in told
    write_conllu(tmp_path / "tagged", tagged)
    uas, las = counted_by_hand(tmp_path / "gold", tmp_path / "tagged")
    card = (tmp_path / "model/README.md").read_text()
    assert f"Given their UPOS too: {uas:.1f} UAS, {las:.1f} LAS" in card
    assert "The encoder seems" not in card + told  # a forecast for parsers without trees


def test_a_bundled_model_needs_nothing_outside_its_folder(transfer, tmp_path, transformer):
    encoder = shutil.copytree(transformer, tmp_path / "encoder")
    transfer(TEXT, "--language", "de", "--set", "rounds=1", encoder=encoder)
    words = [tree.forms for tree in sample_trees("de", "test")]
    expected = treegraft.load(tmp_path / "model").parse(words, confidence=True)
    for _ in range(2):
        assert CliRunner().invoke(app, ["bundle", str(tmp_path / "model")]).exit_code == 0
    shutil.rmtree(encoder)
    shutil.rmtree(tmp_path / "cache")
    moved = (tmp_path / "model").rename(tmp_path / "moved")
    assert len(list(moved.glob("pretrained/*"))) == 1
    assert treegraft.load(moved).parse(words, confidence=True) == expected


def test_a_dry_run_shows_how_several_files_were_cut(transfer, tmp_path):
    (tmp_path / "a.txt").write_text("Yes. K'iche' is <b>.\n" + "word " * 101)
    (tmp_path / "b.conllu").write_text(conllu_of(["New York", "!"]))
    told, _ = transfer(tmp_path / "a.txt", tmp_path / "b.conllu", "--language", "quc", "--dry-run")
    assert "\n  Yes | .\n  K'iche' | is | < | b | > | .\n  New York | !\nLeft out" in told
    assert "more than 100 words: 1.\n" in told
    assert not list(tmp_path.glob("cache/store/*/*/out"))
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["empty.txt"], "empty.txt: found no sentence"),
        ([TEXT, "--annotated", "bad.conllu"], "bad.conllu: holds no tag or head"),
        ([TEXT, "--set", "epoch=1"], "did you mean 'epochs'"),
    ],
)
def test_bad_input_is_refused_before_any_work(transfer, tmp_path, monkeypatch, more, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.txt").write_text("\n...\n")
    (tmp_path / "bad.conllu").write_text(conllu_of(["word"]).replace("NOUN", "_"))
    with pytest.raises(treegraft.InputError, match=message):
        transfer(*more, "--language", "de")
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("words", "whole", "unknown", "seen"),
    [
        ("the cat sat on", 3 / 4, 0, True),
        ("the dog ran", 1 / 3, 0, False),
        ("the cat ᏣᎳᎩ", 2 / 3, 1 / 3, False),
    ],
)
def test_an_unseen_language_is_told_by_its_subwords(transformer, words, whole, unknown, seen):
    sentences = sentences_in(conllu_of(["Xavier", *words.lower().split(), "."]))
    found = familiarity(sentences, load_tokeniser(str(transformer)))
    assert (*found, found.seen) == (pytest.approx(whole), pytest.approx(unknown), seen)


def test_a_cache_from_hardware_with_bfloat16_serves_other_hardware_too(
    transfer, tmp_path, monkeypatch
):
    Store(tmp_path / "cache/store").update_note("precision", lambda _: "bfloat16")
    monkeypatch.setattr("treegraft.model.nn.precision._has_bfloat16", lambda _: False)
    _, plan = transfer(TEXT, "--language", "de", "--quick", "--set", "rounds=1")
    assert plan.system.transformer_precision == "float32"


def test_the_forecast_follows_the_work_and_the_speed_of_the_machine(transfer, monkeypatch):
    def minutes(epochs, rate):
        monkeypatch.setattr("treegraft.methods.forecast.measured_rate", lambda precision: rate)
        longer = f"--set=epochs={epochs}", f"--set=patience={epochs}"
        told, _ = transfer(TEXT, "--language", "de", "--dry-run", *longer)
        return int(re.search(r"roughly (\d+) min", told)[1])

    assert minutes(100_000, 1e11) == pytest.approx(5 * minutes(10_000, 5e10), rel=0.1)


def test_an_encoder_is_listed_as_a_download_until_its_weights_are_cached(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    (folder := tmp_path / "models--some--bert/snapshots/abc").mkdir(parents=True)
    store = Store(tmp_path / "store")
    jobs = [store.add(DownloadTransformer(transformer="some/bert@abc"), "the encoder")]
    (folder / "config.json").touch()
    assert "some/bert" in download_notice(store, jobs)[0]
    (folder / "model.safetensors").touch()
    assert download_notice(store, jobs) == []
