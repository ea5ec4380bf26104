"""Config files: extending one another, releases of UD, and the defaults of a study of one's own."""

import shutil

import numpy as np
import pytest
from helpers import ROOT, SAMPLE, TINY
from studies import build, plan_of, tiny_config

from treegraft import InputError
from treegraft.jobs.downloads import Download
from treegraft.jobs.networks import corpora_of
from treegraft.jobs.rounds import round_scores
from treegraft.jobs.training import LabelText, TrainMember
from treegraft.model.nn.batches import Dataset
from treegraft.study.launch import Launch
from treegraft.study.reports.plan import ReportPlan

OWN_STUDY = """
languages:
  en: {family: IE.Germanic, treebanks: English-EWT}
  de: {family: IE.Germanic, treebanks: German-GSD, parallel: europarl}
  news: {same_as: en, treebanks: English-GUM}
targets: [de]
systems: [multitask]
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def launch(tmp_path):
    """Write the files, and launch the `chosen` ones or else the last."""

    def write_and_launch(files, *settings, chosen=None):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        return Launch.from_files([tmp_path / name for name in chosen or [name]], settings)

    return write_and_launch


def members(plan, pair="en-de", system="multitask"):
    """For each round, its members' recipes."""
    rounds = plan.rounds[plan.experiment(system, pair)]
    return [[plan.store.recipe(ref, TrainMember) for ref in r.team.members] for r in rounds]


def downloaded(plan):
    recipes = (plan.store.recipe(ref, object) for ref in plan.downloads())
    return [recipe.remote for recipe in recipes if isinstance(recipe, Download)]


def test_a_config_is_laid_over_what_it_extends_but_keeps_its_own_name(launch):
    study = launch(
        {
            "parts/base.yaml": f"{OWN_STUDY}name: base\nsettings: {{epochs: 3, seed: 4}}",
            "parts/middle.yaml": "extends: base.yaml\nsettings: {epochs: 5}\nrepeats: 2",
            "mine.yaml": "extends: parts/middle.yaml\nrepeats: 3",
        },
        "dev_sentences=7",
    ).study
    assert (study.name, study.targets, study.repeats) == ("mine", ("de",), 3)
    assert (study.settings, study.dev_sentences) == ({"epochs": 5, "seed": 4}, 7)


def test_a_base_that_two_files_share_does_not_undo_the_first(launch):
    files = {
        "base.yaml": f"{OWN_STUDY}repeats: 2",
        "one.yaml": "extends: base.yaml\nrepeats: 3",
        "two.yaml": "extends: base.yaml\ndata_seed: 9",
    }
    study = launch(files, chosen=["one.yaml", "two.yaml"]).study
    assert (study.repeats, study.data_seed) == (3, 9)


def test_the_command_line_wins_over_a_base_even_where_it_repeats_a_file(launch, tmp_path):
    files = {"one.yaml": "repeats: 3", "base.yaml": f"{OWN_STUDY}repeats: 2"}
    files["two.yaml"] = "extends: base.yaml"
    assert launch(files, chosen=["one.yaml", "two.yaml"]).study.repeats == 2
    paths = [tmp_path / "one.yaml", tmp_path / "two.yaml"]
    assert Launch({"repeats": 3, "extends": "base.yaml"}, paths, {"repeats": 3}).study.repeats == 3


def test_the_tiny_overlay_leaves_a_studys_source_and_release_alone(launch, tmp_path):
    mine = "extends: paper.yaml\nud_release: 2.16\nlanguages: {en: {treebanks: English-GUM}}"
    files = {"mine.yaml": mine, "tiny.yaml": "extends: paper-tiny.yaml"}
    study = launch(files, chosen=list(files)).study
    assert (study.ud_release, study.languages["en"].name) == ("2.16", "English-GUM")


def test_defaults_that_depart_from_the_paper_are_listed_as_differences(launch):
    def differences(*settings):
        (entry,) = ReportPlan(launch({"a.yaml": OWN_STUDY}, *settings)).entries_of("table1")
        return "; ".join(entry.differences)

    departures = "character_size 0", "stop_on limit", "start_from_teacher True"
    assert all(departure in differences() for departure in departures)
    printed = "settings={character_size: 100, stop_on: source_dev, start_from_teacher: false}"
    assert not any(departure.split()[0] in differences(printed) for departure in departures)


@pytest.mark.parametrize("base", ["laptop.yaml", "config/laptop.yaml"])
def test_a_shipped_config_can_be_extended_from_anywhere_even_under_its_own_name(launch, base):
    study = launch({"laptop.yaml": f"extends: {base}\ntargets: fi"}).study
    assert (study.targets, study.shown_systems[0]) == (("fi",), "delexicalised")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.yaml": "extends: gone.yaml"}, "a.yaml: extends: there is no other file .*gone.yaml"),
        ({"a.yaml": "extends: b.yaml", "b.yaml": "extends: a.yaml"}, "would extend itself"),
    ],
)
def test_a_base_that_is_missing_or_circular(launch, files, message):
    with pytest.raises(InputError, match=message):
        launch(files)


def test_the_first_line_tells_a_study_from_an_overlay_that_was_given_alone(launch):
    own = ReportPlan(launch({"mine.yaml": f"{OWN_STUDY}vectors: {{method: projection}}"}))
    assert own.heading().startswith("Study 'mine', from ")
    assert own.heading().endswith(
        "multitask from en to de, with vectors projected from GloVe 100d."
    )
    alone = ReportPlan(launch({"overlay.yaml": "targets: de"})).heading()
    assert "overlay.yaml, which lists no languages and so changes the tiny offline sample" in alone


def test_projection_is_of_glove_unless_fasttext_is_set_up(launch):
    plan = ReportPlan(launch({"a.yaml": OWN_STUDY}, "vectors={method: projection}"))
    assert [r.files for r in downloaded(plan) if r.source == "glove"] == [("glove.6B.100d.txt",)]
    assert not any(ref.startswith("train_vectors") for ref in plan.store.planned)
    trained = "vectors={method: projection, fasttext: {size: 20}}"
    plan = ReportPlan(launch({"a.yaml": OWN_STUDY}, trained))
    assert any(ref.startswith("train_vectors") for ref in plan.store.planned)


@pytest.mark.parametrize("release", ["2.2", "2.20", "2.1", "2.10", "2.16"])
def test_an_unquoted_release_is_read_as_it_was_typed(launch, tmp_path, release):
    assert launch({"a.yaml": f"{OWN_STUDY}ud_release: {release}"}).study.ud_release == release
    as_snakemake_reads_it = {"ud_release": float(release)}
    assert Launch(as_snakemake_reads_it, [tmp_path / "a.yaml"]).study.ud_release == release


def test_a_release_that_the_command_line_made_ambiguous(launch):
    with pytest.raises(InputError, match=r"could be 2\.2 or 2\.20; put it in quotes"):
        launch({"a.yaml": OWN_STUDY}, "ud_release=2.20")
    assert launch({"a.yaml": OWN_STUDY}, 'ud_release="2.20"').study.ud_release == "2.20"


def test_a_language_has_its_own_release(launch):
    plan = ReportPlan(launch({"a.yaml": OWN_STUDY.replace("parallel: europarl", "release: 2.20")}))
    paths = {remote.path for remote in downloaded(plan)}
    assert "UD_German-GSD/r2.20/de_gsd-ud-test.conllu" in paths
    assert "UD_English-EWT/r2.2/en_ewt-ud-train.conllu" in paths
    (entry,) = plan.entries_of("table1")
    assert "UD 2.20, not 2.2" in entry.differences


@pytest.mark.parametrize(
    ("folder", "more", "reported"),
    [
        ("ud-treebanks-v2.16/UD_German-GSD", "", "2.2+2.16"),
        ("mine/UD_German-GSD", "", "2.2+unknown"),
        ("mine/UD_German-GSD", ", release: 2.10", "2.2+2.10"),
    ],
)
def test_a_folder_is_not_taken_for_the_studys_release(launch, tmp_path, folder, more, reported):
    shutil.copytree(SAMPLE / "treebanks/UD_German-Sample", tmp_path / "data" / folder)
    plan = ReportPlan(launch({"a.yaml": OWN_STUDY.replace("German-GSD", folder + more)}))
    assert plan.entry(*plan.table1()).conditions["ud_release"] == reported


def test_by_default_all_rounds_run_and_students_start_from_a_teacher_of_their_shape(launch):
    changes = "[{round: 3, set: {dropout: 0.5}}, {round: 8, set: {lstm_size: 64}}]"
    plan = ReportPlan(launch({"a.yaml": OWN_STUDY}, f"round_overrides={changes}"))
    (rounds,) = plan.rounds.values()
    assert [round_.decision for round_ in rounds] == [None] * 8
    starts = [recipes[0].start for recipes in members(plan)]
    assert starts == [None, *(round_.team.members[0] for round_ in rounds[:6]), None]


@pytest.mark.parametrize(
    ("settings", "pair", "size"),
    [
        ("repeats=1", "en-de", 0),
        ("settings={character_size: 20}", "en-de", 20),
        ("settings={word_vectors: false}", "en-de", 100),
        ("settings={annotated_sentences: 50}", "en-de", 100),
        ("settings={annotated_sentences: 0}", "en-de", 100),
        ("round_overrides={round: 2, set: {annotated_sentences: 50}}", "en-de", 0),
        ("settings={member_settings: [{set: {character_filters: 9}}]}", "en-de", 100),
        ("settings={member_settings: [{set: {word_vectors: false}}]}", "en-de", 100),
        ("settings={transformer: a/b, word_vectors: false, upos_size: 0}", "en-de", 100),
        ("targets=news", "en-news", 100),
        ("monolingual=en", "en-en", 100),
    ],
)
def test_a_parser_for_another_language_reads_no_characters_unasked(launch, settings, pair, size):
    plan = ReportPlan(launch({"a.yaml": OWN_STUDY}, settings))
    assert {m.settings.character_size for each in members(plan, pair) for m in each} == {size}


def test_the_control_reads_only_tags_whatever_the_settings():
    plan = plan_of(tiny_config(systems="delexicalised", settings=TINY | {"word_size": 8}))
    ((member,),) = members(plan, system="delexicalised")
    assert not member.settings.reads_forms
    assert not any("vectors" in ref or "tagger" in ref for ref in plan.store.planned)


def test_a_student_draws_a_share_of_the_source_and_a_member_can_stay():
    changes = {"rounds": 3, "members": 2, "student_source": 0.25, "word_vectors": False}
    changes["member_settings"] = [{}, {"self_trains": False, "set": {"encoder": "attention"}}]
    plan = plan_of(tiny_config(settings=TINY | changes))
    (rounds,) = plan.rounds.values()
    learning, staying = zip(*(round_.team.members for round_ in rounds), strict=True)
    assert (len(set(learning)), len(set(staying))) == (3, 1)
    first, student, _ = (recipes[0] for recipes in members(plan))
    assert plan.store.recipe(student.train[1].corpus, LabelText).team == rounds[0].team
    build(plan, student.train[1].corpus)
    for recipe, source, text in ((first, 40, 0), (student, 10, 20)):
        drawn = Dataset(corpora_of(recipe.train, plan.store), []).epoch(np.random.default_rng(0))
        assert ((drawn < 40).sum(), (drawn >= 40).sum()) == (source, text)


@pytest.mark.parametrize("source", ["dev", "published"])
def test_a_target_with_only_a_test_set_is_told_how_to_self_train(tmp_path, source):
    (folder := tmp_path / "UD_Unseen-Test").mkdir()
    shutil.copy(SAMPLE / "treebanks/UD_German-Sample/de_sample-ud-test.conllu", folder)
    config = tiny_config(tagger={"source": source})
    config["languages"]["de"]["treebanks"] = str(folder)
    config["settings"]["word_vectors"] = False
    with pytest.raises(InputError, match=r"languages\.de\.tagger; or set tagger_size to 100"):
        plan_of(config)
    config["settings"]["tagger_size"] = 100
    plan = plan_of(config)
    ((experiment, outcome),) = plan.outcomes.items()
    build(plan, outcome)
    assert round_scores(plan.store, plan.rounds[experiment][1])["las"] > 0


def test_a_test_only_treebank_takes_the_published_tagger_of_its_language(launch):
    plan = ReportPlan(launch({"a.yaml": OWN_STUDY.replace("German-GSD", "German-PUD")}))
    (tagger,) = (remote for remote in downloaded(plan) if remote.source == "udpipe")
    assert tagger.name.startswith("german-gsd-")


def test_the_manual_lists_every_shipped_config():
    manual = (ROOT / "config/README.md").read_text()
    files = [*(ROOT / "config").glob("*.yaml"), *(ROOT / "config/parts").glob("*.yaml")]
    assert [file.name for file in files if f"{file.name}`" not in manual] == []
