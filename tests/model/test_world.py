"""The built-in model, and adapting it. A tiny one stands in for it where XLM-R is not needed."""

import json
import re
from itertools import islice
from random import Random

import numpy as np
import pytest
import torch
import yaml
from helpers import (
    ROOT,
    SAMPLE,
    conllu_of,
    counted_by_hand,
    sample_file,
    sample_trees,
    sentences_in,
)
from safetensors.torch import load_file
from studies import Run, prebuild
from typer.testing import CliRunner

import treegraft
from treegraft.cli import app
from treegraft.corpus.conllu import FEATS, LEMMA, XPOS
from treegraft.corpus.files import write_conllu
from treegraft.corpus.sampling import hold_out
from treegraft.evaluation.scores import attachment_scores
from treegraft.jobs.loading import assemble
from treegraft.jobs.rounds import finished_rounds
from treegraft.jobs.training import TrainMember
from treegraft.jobs.treebanks import sentences_of
from treegraft.methods.transfer import steps
from treegraft.model.familiarity import Coverage, expectation
from treegraft.model.folder import coverage_of, data_held, load_ensemble
from treegraft.model.nn.transformer.pretrained import load_tokeniser
from treegraft.model.nn.transformer.respelling import enciphered, misspelt, without_marks
from treegraft.model.nn.transformer.words import Transformer
from treegraft.reading.formats import read
from treegraft.reading.source import Source
from treegraft.reading.treebanks import read_trees
from treegraft.settings import FeatureSource
from treegraft.store.recipe import Recipe
from treegraft.store.store import Store
from treegraft.study.card import card
from treegraft.study.launch import Launch
from treegraft.support import home
from treegraft.support.errors import Stopped

CONFIG = yaml.safe_load((ROOT / "config/world.yaml").read_text())
POOL = CONFIG["pools"]["open"]["treebanks"]
TEXT = SAMPLE / "text/de.txt"


def with_all_columns(tree):
    feats = [f"Length={min(len(form), 3)}" for form in tree.forms]
    return tree.with_columns({LEMMA: [form.lower() for form in tree.forms], FEATS: feats})


@pytest.fixture(scope="module")
def tiny(tmp_path_factory, xlmr):
    """Made as `world` is, from two of the sample's treebanks."""
    folder = tmp_path_factory.mktemp("world")
    for file in SAMPLE.glob("treebanks/UD_*/*.conllu"):
        write_conllu(folder / file.relative_to(SAMPLE), map(with_all_columns, read_trees(file)))
    treebanks = [
        {"treebank": f"treebanks/UD_{name}-Sample", "language": code, "credit": "A | B"}
        for code, name in (("en", "English"), ("fr", "French"))
    ]
    small = {"transformer": str(xlmr), "transformer_layers": [1, 2], "fine_tune_from": 2}
    small |= {"lora_rank": 2, "attention_size": 16, "arc_size": 16, "label_size": 8, "epochs": 3}
    config = CONFIG | {"data_root": str(folder), "settings": small | {"precision": "float32"}}
    config["pools"] = {name: p | {"treebanks": treebanks} for name, p in CONFIG["pools"].items()}
    segmenter = {"source": "open", "characters": 60_000, "size": 16, "layers": 1}
    config["parsers"] = {**CONFIG["parsers"]}
    config["parsers"]["world"] = CONFIG["parsers"]["world"] | {"segmenter": segmenter}
    prebuild(folder, config)
    Run(folder, config, "results/parsers/world").succeeded()
    return folder / "results/parsers/world"


@pytest.fixture
def command(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(home, "WORLD", tiny)
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done

    return command


@pytest.fixture
def transfer(command):
    given = "transfer", TEXT, "--language=de", "--cache=cache", "--set=text_sentences=10"
    return lambda *more: command(*given, *more).stderr


def test_its_study_gives_low_rank_changes_in_half_precision_and_a_card(tiny):
    weights = load_file(tiny / "member-1.safetensors")
    changed = {name.split(".")[-2] for name in weights if ".transformer." in name}
    assert (changed, {w.dtype for w in weights.values()}) == ({"down", "up"}, {torch.float16})
    assert "| English-Sample |  | train |  | A \\| B |" in (tiny / "README.md").read_text()
    assert coverage_of(tiny).treebanks == ("en", "fr")


def test_merging_the_low_rank_changes_keeps_the_features(tiny):
    (member,) = load_ensemble(tiny).members
    words, transformer = [["the", "cat", "sat"]], member.features.transformer
    with torch.no_grad():
        for name, weight in transformer.named_parameters():
            weight *= 30 if ".up." in name else 1
        apart = transformer(words)
        member.prepare_to_parse("float32")
        torch.testing.assert_close(transformer(words), apart, atol=1e-4, rtol=0)
        untuned = Transformer(member.settings.feature_source).eval()(words)
    assert (apart - untuned).abs().max() > 1e-2


def test_it_reads_the_tags_that_it_is_given_and_not_its_guesses(tiny):
    pipeline, trees = treegraft.load(tiny), sample_trees("de", "test")

    def parsed(sentences):
        return list(pipeline.annotate(sentences, confidence=True))

    bare, tagged = parsed(tree.words_only() for tree in trees), parsed(trees)
    assert [tree.tags for tree in tagged] == [tree.tags for tree in trees]
    assert "_" not in np.concatenate([tree.tags for tree in bare])
    assert bare[0].confidence != tagged[0].confidence
    assert bare[0].confidence == parsed(bare)[0].confidence
    assert bare[0].confidence != parsed(tree.with_guessed([]) for tree in bare)[0].confidence


def test_a_folder_named_world_wins_and_bundle_makes_one(command, tmp_path):
    (tmp_path / "story").write_text("The cat sat.")
    first = command("parse", "world", "--text", "story", "--language", "EN-gb")
    assert "learnt from a treebank of 'EN-gb'" in first.stderr
    assert command("parse", "world", "--text", "story").stdout == first.stdout
    command("bundle", "world")
    assert list(tmp_path.glob("world/pretrained/*/model.safetensors"))
    (tmp_path / "world/member-1.json").unlink()
    with pytest.raises(treegraft.InputError, match="damaged or incomplete"):
        treegraft.load("world")


@pytest.mark.parametrize(
    ("language", "words", "expected"),
    [
        ("fin", "a", "learnt from a treebank of 'fin'"),
        ("nb", "a", "learnt from a treebank"),
        ("kk", "a", "no treebank of 'kk', but its encoder knows it"),
        ("wo", "the cat", "Neither this model nor its encoder has seen 'wo'"),
        (None, "dog ran far " + "the cat " * 300, "what accuracy to expect"),
        (None, "dog ran far " + "the cat sat " * 2, "seems to have seen"),
        ("my language", "dog ran far " * 2, "seems never to have seen"),
    ],
)
def test_what_to_expect(xlmr, monkeypatch, language, words, expected):
    monkeypatch.setattr("treegraft.model.familiarity.COMMONEST", 3)
    coverage = Coverage(treebanks=("fi", "no"), encoder=("fi", "kk"))
    sentences, tokenizer = (
        sentences_in(conllu_of(words.split())),
        load_tokeniser(str(xlmr)),
    )
    assert expected in expectation(language, coverage, sentences, tokenizer)


def test_transfer_starts_from_it_and_needs_no_treebank(transfer, tiny, tmp_path):
    told = transfer("-o", "model")
    assert re.findall(r"Step \d+ of \d+: (\w+)", told).count("Training") == 1
    start, adapted = (load_file(m / "member-1.safetensors") for m in (tiny, tmp_path / "model"))
    assert 0 < max((adapted[name] - start[name]).abs().max() for name in start) < 0.01
    assert "CC BY-SA 4.0" in (tmp_path / "model/README.md").read_text()
    assert (tmp_path / "model/README-world.md").read_text() == (tiny / "README.md").read_text()


def test_its_segmenter_shares_the_encoder(tiny):
    pipeline = treegraft.load(tiny)
    (member,) = pipeline.annotator.ensemble.members
    segmenter = pipeline.components[0].network
    assert segmenter.subwords().model is member.features.transformer.model
    assert "".join(t["form"] for s in pipeline.parse_text("猫在睡。") for t in s) == "猫在睡。"


def test_transfer_cuts_its_text_as_its_model_will(command, tiny, tmp_path):
    rows = "1-2 im _ _ _ _ _ _ _ _", "1 in _ ADP _ _ 0 root _ _", "2 dem _ DET _ _ 1 det _ _"
    (tmp_path / "one.conllu").write_text("\n".join(rows).replace(" ", "\t"))
    (tmp_path / "story").write_text("Im Haus.")
    given = "story", "--language=de", "--cache=cache", "--annotated=one.conllu", "--quick"
    assert "In | dem | Haus | ." in command("transfer", *given, "-o", "model").stderr
    (tokens,) = treegraft.load(tmp_path / "model").parse_text("Im Haus.")
    assert [token["form"] for token in tokens] == ["Im", "In", "dem", "Haus", "."]
    weights = [(m / "segmenter.safetensors").read_bytes() for m in (tiny, tmp_path / "model")]
    assert weights[0] == weights[1]


def test_transfer_learns_a_users_labels_and_credits_a_relative(transfer, tmp_path):
    trees = [
        tree.with_tree(
            tree.heads, [r.replace("det", "det:mine") for r in tree.relations]
        ).with_columns({XPOS: ["mine"] * len(tree)})
        for tree in sample_trees("de", "dev")[:8]
    ]
    write_conllu(tmp_path / "few.conllu", trees)
    write_conllu(tmp_path / "UD_Kin/kin.conllu", sample_trees("en", "dev")[:5])
    (tmp_path / "UD_Kin/README.md").write_text("# Kin\n\nLicense: CC BY-NC 4.0\r\nGenre: news\n")
    given = "--annotated", "few.conllu", "--also", "UD_Kin/kin.conllu", "--cross-validate"
    told = transfer("-o", "model", *given)
    assert "by 4-fold cross-validation" in told
    assert "`` kin.conllu ``, `` CC BY-NC 4.0 ``" in (tmp_path / "model/README.md").read_text()
    member = json.loads((tmp_path / "model/member-1.json").read_text())
    assert "det:mine" in member["vocabularies"]["relations"]
    ((word,),) = treegraft.load(tmp_path / "model").parse([["Hund"]])
    assert (word["xpos"], word["lemma"].lower()) == ("mine", "hund")


@pytest.fixture
def from_trees(command, tmp_path):
    """Runs `transfer` on 25 trees, of which it holds out 5."""
    write_conllu(tmp_path / "few.conllu", sample_trees("de", "train")[:25])
    given = "--annotated=few.conllu", "--language=de", "--cache=cache", "--set=annotated_copies=4"
    return lambda *more: command("transfer", *given, *more).stderr


def test_the_estimate_is_of_unseen_trees_and_trains_little(from_trees, tmp_path, monkeypatch):
    plans, plan_transfer = [], steps.plan_transfer
    monkeypatch.setattr(
        steps, "plan_transfer", lambda *a: plans.append(plan_transfer(*a)) or plans[-1]
    )
    assert "not measured; --cross-validate does" in from_trees("-o", "bare", "--no-cross-validate")
    told, store = from_trees("-o", "model"), Store(tmp_path / "cache/store")
    assert re.findall(r"Step \d+ of \d+: (\w+)", told).count("Training") == 1

    def learnt_by(round_):
        (member,), found = round_.team.members, set()
        while isinstance(recipe := store.recipe(member, Recipe), TrainMember):
            found |= {s.spaced_forms() for d in recipe.train for s in sentences_of(store, d.corpus)}
            member = recipe.start
        return found

    (trial,), (last,) = plans[-1].trials, finished_rounds(store, plans[-1].experiment)[0]
    everything, held = learnt_by(last), {tree.spaced_forms() for tree in trial.held_out}
    assert (len(everything), len(held), learnt_by(trial.round_)) == (25, 5, everything - held)
    (member,) = trial.round_.team.members
    assert len(store.recipe(member, TrainMember).train) == 1  # of the four copies
    parsed = assemble(trial.round_.team, [], store).annotate(t.words_only() for t in trial.held_out)
    write_conllu(tmp_path / "gold", trial.held_out)
    write_conllu(tmp_path / "parsed", parsed)
    uas, las = counted_by_hand(tmp_path / "gold", tmp_path / "parsed")
    for text in told, (tmp_path / "model/README.md").read_text():
        assert f"a parser of the others got {uas:.1f} UAS, {las:.1f} LAS" in text


def test_a_column_that_only_a_held_out_tree_fills_is_learnt(from_trees, tmp_path):
    trees = [t.with_columns({XPOS: ["_"] * len(t)}) for t in sample_trees("de", "train")[:25]]
    rest, (late, *others) = hold_out(trees, 5)
    late = late.with_columns({XPOS: ["mine"] * len(late)})
    write_conllu(tmp_path / "few.conllu", [*rest, late, *others])
    assert "On 5 of your trees" in from_trees("-o", "model")
    assert treegraft.load(tmp_path / "model").parse([["Hund"]])[0][0]["xpos"] == "mine"


def test_the_parser_is_usable_though_its_cross_validation_is_stopped(from_trees, tmp_path):
    told = []
    options = {"annotated": "few.conllu", "settings": {"annotated_copies": 1}, "cache": "cache"}
    options |= {"progress": told.append, "stop": (tmp_path / "model").exists}
    with pytest.raises(Stopped):
        treegraft.transfer([], "model", language="de", cross_validate=True, **options)
    assert "The parser is finished, but not scored" in told[-1]
    assert treegraft.load(tmp_path / "model").parse([["Hund"]])[0][0]["head"] == 0


def test_half_done_trees_alone_teach_it_and_each_faulty_one_is_named(command, tmp_path):
    first, second, third = sample_trees("de", "dev")[:3]
    labels = ["det:mine" if word == 1 else "_" for word in range(len(first))]
    half = first.words_only().with_tree([None, 1, *[None] * (len(first) - 2)], labels)
    cycle = second.with_tree([2, 1, *second.heads[2:]], second.relations)
    text = half.conllu() + cycle.conllu() + third.conllu().replace("\t", " ", 1)
    (tmp_path / "few.conllu").write_text(text)
    given = "--annotated=few.conllu", "--language=de", "--cache=cache", "--output=model"
    told = command("transfer", *given).stderr
    faults = re.findall(r"few.conllu:\d+: (\w+ \w+).*sent_id (.*)\); this sentence is left", told)
    assert faults == [
        ("the heads", second.comment("sent_id")),
        ("found 9", third.comment("sent_id")),
    ]
    assert re.findall(r"Step \d+ of \d+: (\w+)", told).count("Training") == 1
    assert "det:mine" in (tmp_path / "model/member-1.json").read_text()


def test_no_more_of_a_long_text_is_cut_than_is_needed(transfer, monkeypatch):
    monkeypatch.setattr("treegraft.methods.transfer.inputs.MAX_CUT", 4)
    told = transfer("-o", "model", "--dry-run")
    assert ("first 10 sentences are enough" in told, "Read 10 different" in told) == (True, True)


def test_a_setting_that_it_cannot_take_is_refused_and_a_source_brings_graft(transfer):
    with pytest.raises(treegraft.InputError, match="cannot change members in the built-in model"):
        transfer("-o", "model", "--dry-run", "--set", "members=3")
    assert "world" not in transfer("-o", "model", "--dry-run", "--source", sample_file("en", "dev"))


def test_respelling_drops_marks_that_shatter_a_word_and_romanises_unknown_letters(xlmr):
    def features(*words, respell=True):
        source = FeatureSource(transformer=str(xlmr), layers=(1,))
        return Transformer(source, respell=respell).eval().embed_sentences([words])

    assert np.array_equal(
        features("thé", "кот", "mär"), features("the", "kot", "mär", respell=False)
    )
    assert not np.array_equal(features("mär"), features("mar"))
    assert [without_marks(word) for word in ("ọ̀rọ̀", "שָׁלוֹם", "हिन्दी")] == ["oro", "שלום", "हिन्दी"]


def test_noise_keeps_the_words_apart_and_spares_punctuation_and_numbers():
    words = ["Der", "Hund", ",", "der", "12", "Äpfel", "fraß", "猫", "!"]
    for seed in range(50):
        for noise in (misspelt, enciphered):
            noisy = noise(words, Random(seed))
            assert (len(noisy), all(noisy), noisy[2::2][:2], noisy[-1]) == (
                9,
                True,
                [",", "12"],
                "!",
            )
        assert noisy[0].lower() == noisy[3] != noisy[0]
    assert sum(misspelt(words, Random(seed)) != words for seed in range(50)) > 40


def test_the_pool_is_open_and_has_no_language_of_the_benchmark(shared):
    header, *rows = (line.split("\t") for line in (shared / "data/current-ud.tsv").open())
    facts = {row[0][3:]: dict(zip(header, row, strict=True)) for row in rows}
    barred = {f["code"].split("_")[0] for f in facts.values() if "benchmark" in f["role"]}
    assert len(barred) == 24
    for member in POOL:
        assert member["language"] not in barred
        assert re.fullmatch(r"CC BY(-SA)? \d\.0|PD", facts[member["treebank"]]["licence"])


def test_the_shipped_model_is_small_credits_every_treebank_and_lists_no_words():
    assert sum(path.stat().st_size for path in home.WORLD.iterdir()) < 25e6
    text = (home.WORLD / "README.md").read_text().replace("\\", "")
    assert all(f"| {each['treebank']} |" in text and each["credit"] in text for each in POOL)
    member = json.loads((home.WORLD / "member-1.json").read_text())
    assert member["vocabularies"].keys() <= {"tags", "relations", "feats", "lemmas"}


@pytest.fixture(scope="module")
def world():
    try:
        return treegraft.load("world")
    except treegraft.InputError as error:
        if "cannot download" not in str(error):
            raise
        pytest.skip("needs XLM-R")


@pytest.mark.parametrize(
    ("treebank", "seen"),
    [
        ("Hebrew-IAHLTwiki", True),
        ("Chinese-GSDSimp", True),
        ("Georgian-GLC", True),
        ("Gothic-PROIEL", False),
    ],
)
def test_no_length_of_text_makes_a_seen_language_unseen(world, shared, treebank, seen):
    (file,) = shared.glob(f"data/ud-treebanks-v2.16/UD_{treebank}/*-dev.conllu*")
    trees, tokeniser = list(islice(read_trees(file), 250)), world.annotator.transformer.tokeniser
    told = [expectation(None, world.pool, trees[:n], tokeniser) for n in (20, 40, 250)]
    assert any("seems never" in each for each in told) != seen
    assert ("seems to have seen" in told[-1]) == seen


def test_the_shipped_card_is_the_one_that_its_study_writes(world):
    study = Launch.from_files([ROOT / "config/world.yaml"]).study
    written = "\n".join(card(study, "world").lines(list(data_held(world))))
    shipped = (home.WORLD / "README.md").read_text("utf-8")
    assert shipped.strip() == re.sub(r"(?<=Made by treegraft) \S+(?=\. )", "", written)


@pytest.mark.parametrize(
    "tree",  # model-labelled; each word with its tag, head and relation
    [
        "The/DET/3/det old/ADJ/3/amod dog/NOUN/4/nsubj slept/VERB/0/root ././4/punct",
        "Девочка/NOUN/2/nsubj читает/VERB/0/root новую/ADJ/4/amod книгу/NOUN/2/obj ././2/punct",
        "Το/DET/2/det παιδί/NOUN/3/nsubj πίνει/VERB/0/root γάλα/NOUN/3/obj ././3/punct",
        "아이가/NOUN/3/nsubj 사과를/NOUN/3/obj 먹었다/VERB/0/root ././3/punct",
        "बच्चा/NOUN/3/nsubj दूध/NOUN/3/obj पीता/VERB/0/root है/AUX/3/aux ।/./3/punct",
    ],
)
def test_the_shipped_model_parses_plain_sentences_in_five_scripts(world, tree):
    expected = [word.replace("/./", "/PUNCT/").split("/") for word in tree.split()]
    (tokens,) = world.parse([[form for form, *_ in expected]])
    found = [[t["form"], t["upos"], str(t["head"]), t["deprel"].split(":")[0]] for t in tokens]
    assert found == expected


@pytest.mark.parametrize(
    ("treebank", "floor"), [("Greek-GDT", 84), ("Occitan-TTB", 54), ("Nheengatu-CompLin", 13)]
)
def test_the_shipped_model_keeps_its_scores(world, shared, treebank, floor):
    """On languages outside its pool, from words alone."""
    (file,) = shared.glob(f"data/ud-treebanks-v2.16/UD_{treebank}/*-train.conllu*")
    gold = list(read_trees(file))[:60]
    assert attachment_scores(gold, world.annotate(s.words_only() for s in gold)).las > floor


@pytest.mark.parametrize(
    ("text", "language", "words"),
    [
        ("我们明天去北京。他不去。", None, "我们 明天 去 北京 。|他 不 去 。"),
        (
            "Il va au marché avec l'ami du maire.",
            "fra",
            "Il va à le marché avec l' ami de le maire .",
        ),
        ("Ua 'ai ke kao i ka mau'u au. Du :-)", "haw", "Ua 'ai ke kao i ka mau'u au .|Du :-)"),
    ],
)
def test_the_shipped_model_cuts_what_it_knows_and_nothing_else(world, text, language, words):
    sentences = read(Source.of(text), world.read_options(language))
    assert "|".join(sentence.spaced_forms() for sentence in sentences) == words
