"""A job's key holds all that determines its result, and nothing else."""

import json
import shutil

import numpy as np
import pytest
import torch
from helpers import ROOT, SAMPLE, TINY, conllu_of, sample_file, sample_trees, sentences_in
from studies import build, copy_of_sample, plan_of, tiny_config

from treegraft import InputError
from treegraft.corpus.files import read_conllu, write_conllu
from treegraft.corpus.text import fingerprint
from treegraft.jobs import networks
from treegraft.jobs.training import LabelText, TrainMember
from treegraft.jobs.treebanks import sentences_of
from treegraft.model.nn import precision
from treegraft.model.nn.corpus import Corpus
from treegraft.settings import MemberSettings
from treegraft.training.parsing import train_member

ENCODER = str(ROOT / "tests/formats/1/graft/pretrained/encoder")
GRAFT = {"transformer": ENCODER, "transformer_layers": 1, "tuning_from": 1, "attention_size": 8}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def graft(changes=None, **study):
    study = {"targets": ["de", "fr"], "systems": {"graft": GRAFT | (changes or {})}} | study
    return plan_of(tiny_config(**study))


def student(plan, pair="en-de"):
    (ref,) = plan.rounds[plan.experiment("graft", pair)][-1].team.members
    return plan.store.recipe(ref, TrainMember)


def new_jobs(before, after):
    return sorted({ref.split("/")[0] for ref in after.store.planned.keys() - before.store.planned})


def test_revision_renews_tuning_features_and_text_too():
    renewed = new_jobs(graft(), graft({"revision": 2}))
    assert {"tune_transformer", "embed_corpus", "select_text", "tokenise_text"} < set(renewed)
    assert "prepare_treebank" not in renewed


def test_a_rounds_revision_renews_its_teacher_and_spares_round_1():
    before, after = graft(), graft(round_overrides={"round": 2, "set": {"revision": 2}})
    assert new_jobs(before, after) == [
        "finish_experiment",
        "label_text",
        "score_round",
        "train_member",
    ]
    assert [rounds[0] for rounds in before.rounds.values()] == [r[0] for r in after.rounds.values()]


def test_the_order_of_targets_and_a_comment_in_a_test_file_train_nothing(tmp_path):
    expected = student(graft())
    assert student(graft(targets=["fr", "de"])) == student(graft(), "en-fr") == expected
    french = copy_of_sample(tmp_path) / "treebanks/UD_French-Sample/fr_sample-ud-test.conllu"
    french.write_text("# checked again\n" + french.read_text().replace("\tnsubj\t", "\tobj\t"))
    assert student(graft(data_root="my data")) == expected
    french.write_text(french.read_text() + conllu_of(["Une", "autre", "phrase"]))
    assert student(graft(data_root="my data")) != expected


def test_an_override_for_one_target_changes_only_its_text():
    override = {"target": "de", "round": 2, "set": {"confidence": 0.5, "text_sentences": 7}}
    plan = graft(round_overrides=override)
    taught = {plan.store.label(data.corpus)[-7:]: data for data in student(plan).train[1:]}
    assert {name: data.weight for name, data in taught.items()} == {"de text": 0.5, "fr text": 1}
    assert taught["fr text"] in student(graft()).train
    assert student(plan, "en-fr") == student(graft(), "en-fr")


def texts_of(plan, member):
    """The sentences that a student's teacher was given."""
    taught = (data.corpus for data in member.train if data.corpus.startswith("label_text"))
    corpora = [plan.store.recipe(ref, LabelText).data.corpus for ref in taught]
    return [s for ref in corpora if build(plan, ref) for s in sentences_of(plan.store, ref)]


def test_a_shared_student_reads_no_test_sentence_of_a_sibling(tmp_path):
    root = copy_of_sample(tmp_path)
    planted = (SAMPLE / "text/de.txt").read_text().splitlines()[:10]
    (root / "wiki").mkdir()
    (root / "wiki/test.conllu").write_text(conllu_of(*map(str.split, planted)))
    languages = tiny_config()["languages"] | {"de_wiki": {"same_as": "de", "treebanks": "./wiki"}}
    study = {"data_root": "my data", "languages": languages, "text": {"sentences": 999}}
    for targets, leaks in ((["de"], 10), (["de", "de_wiki"], 0)):
        plan = graft(targets=targets, **study)
        read = {fingerprint(sentence.spaced_forms()) for sentence in texts_of(plan, student(plan))}
        assert len(read & set(map(fingerprint, planted))) == leaks


@pytest.mark.parametrize("tagger_size", [0, 8], ids=["UDPipe", "its own tagger"])
def test_text_from_a_treebank_keeps_its_words_and_loses_its_annotation(tmp_path, tagger_size):
    words = [
        "Mae",
        "'r",
        "gath",
        "yn",
        "New York",
        "ac",
        "a.y.b.",
        "i",
        "'w",
        "gweld",
        "e-bost",
        "!?",
    ]
    trees = [
        tree.with_tree(range(len(tree)), ["dep"] * len(tree))
        for tree in sentences_in(conllu_of(*([*words, word] for word in ("un", "dau", "tri"))))
    ]
    write_conllu(tmp_path / "cy/train.conllu", trees)
    shutil.copy(sample_file("de", "test"), tmp_path / "cy/test.conllu")
    welsh = {"family": "Celtic", "treebanks": str(tmp_path / "cy"), "text_from_train": True}
    languages = tiny_config()["languages"] | {"cy": welsh}
    plan = graft({"tagger_size": tagger_size}, languages=languages, targets="cy")
    read = texts_of(plan, student(plan, "en-cy"))
    assert [sentence.forms for sentence in read] == [tree.forms for tree in trees]
    assert {cell for s in read for cell in (*s.heads, *s.relations)} == {None, "_"}
    assert {tag for s in read for tag in s.tags} == {"_" if tagger_size else "NOUN"}


@pytest.mark.parametrize("change", ["shorter", "other words"])
def test_features_of_another_corpus_are_refused(change):
    plan = graft({"tuned": False})
    data = student(plan).train[0]
    build(plan, *data.features)
    assert len(networks.corpus_of(data, plan.store)) == 40
    trees = list(read_conllu(path := plan.store.path(data.corpus, "corpus.conllu")))
    write_conllu(path, trees[:20] if change == "shorter" else trees[::-1])
    for load in (networks.corpus_of, networks.sentences_with_features):
        with pytest.raises(InputError, match=r"not the features of .*; delete .*embed_corpus"):
            load(data, plan.store)
    with pytest.raises(InputError, match="have 3 rows, but their corpus has"):
        Corpus.of(trees, features={None: np.zeros((3, 2))})


@pytest.mark.parametrize("first_has_bfloat16", [False, True])
def test_auto_means_one_precision_in_a_store(monkeypatch, first_has_bfloat16):
    plan, used = graft({"tuned": False}), []
    first, second = (ref for data in student(plan).train[:2] for ref in data.features)
    autocast = precision.autocast
    monkeypatch.setattr(precision, "autocast", lambda *a: used.append(a[0]) or autocast(*a))
    monkeypatch.setattr(precision, "_has_bfloat16", lambda _: first_has_bfloat16)
    build(plan, first)
    monkeypatch.setattr(precision, "_has_bfloat16", lambda _: not first_has_bfloat16)
    if first_has_bfloat16:
        with pytest.raises(InputError, match="in bfloat16, which this machine lacks"):
            build(plan, second)
    else:
        build(plan, second)
        assert used == ["float32", "float32"]


def test_grafts_keys_hold_no_setting_of_a_part_that_it_lacks():
    idle = {"recurrent_dropout": 0.1, "recurrent_dropout_on": "states", "singleton_dropout": 0}
    assert graft(idle | {"lstm_size": 3, "lora_rank": 4}).outcomes == graft().outcomes


@pytest.mark.parametrize(
    "base",
    [
        {"encoder": "attention", "attention_size": 8, "word_order_weight": 0},
        {
            "encoder": "attention",
            "attention_size": 8,
            "attention_layers": 0,
            "decoder": "arc-eager",
        },
        {"upos_size": 0, "masked_lm_weight": 0},
    ],
)
def test_a_setting_that_is_left_out_of_keys_changes_no_weight(base):
    def weights(settings):
        corpora = [Corpus.of(sample_trees()[:4])]
        return train_member(corpora, corpora, settings, torch.device("cpu"))[0].learnt_weights()

    settings = MemberSettings(**TINY | {"word_vectors": False, "epochs": 1} | base)
    other = {bool: lambda value: not value, int: lambda value: 2 * value or 1}
    other[float] = lambda value: value / 2 or 0.5
    changes = {
        name: other[type(value)](value)
        for name in settings.idle() - {"singleton_dropout"}  # whose draws would shift the others
        if type(value := getattr(settings, name)) in other
    }
    assert len(changes) > 10
    torch.testing.assert_close(weights(settings), weights(settings.model_copy(update=changes)))


def test_a_parser_for_another_treebank_cuts_words_as_its_language_does():
    languages = tiny_config()["languages"]
    languages["fr_news"] = {"same_as": "fr", "treebanks": languages["fr"]["treebanks"]}
    plan = plan_of(tiny_config(languages=languages, targets="fr_news"))
    request = plan.describe_parser(plan.experiment("multitask", "en-fr_news"))
    assert json.loads(request)["language"] == "fr"
