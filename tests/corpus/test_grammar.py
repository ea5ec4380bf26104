"""The grammar file, Leipzig labels, clitics and lexicons. The language is invented."""

import re

import conllu
import pytest
from helpers import ROOT, sentences_in
from typer.testing import CliRunner

from treegraft.cli import app
from treegraft.corpus.analysis import analysed, features_of, with_features
from treegraft.corpus.attributes import Attributes
from treegraft.corpus.conllu import FEATS, UPOS, XPOS
from treegraft.corpus.grammar import NO_GRAMMAR, Grammar, read_grammar
from treegraft.corpus.guesses import checked_only
from treegraft.corpus.lexicon import Lexicon, Morpheme
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.tokens import Token, Word
from treegraft.support.errors import InputError

STORY = ROOT / "tests/interlinear/story.sfm"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="grammar.yaml"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


def convert(*arguments):
    done = CliRunner().invoke(app, ["convert", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def sentence_of(*words):
    return Sentence.from_tokens([Token(word.form, (word,)) for word in words])


def test_a_grammar_is_read_as_text_however_it_was_saved(saved):
    text = "\ufefflabels:\r\n  NO: Polarity=Neg\r\n  1: [PRON, Person=1]\r\n  X:\r\nclasses:\r\n"
    grammar = read_grammar(saved(text + "clitics: no, se\u0301\r\n"))
    assert grammar.labels == {"NO": "Polarity=Neg", "1": "PRON Person=1", "X": ""}
    assert grammar.clitics == ("no", "s\u00e9")
    assert grammar.features == ["Person=1", "Polarity=Neg"]
    assert read_grammar(saved("# Nothing yet.\n")) == NO_GRAMMAR


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lables:\n  A: ADP", "did you mean 'labels'"),
        ("labels:\n  POP: adp", "labels.POP: 'adp' is neither a UPOS tag.* did you mean 'ADP'"),
        ("labels:\n  ERG: case=erg", "labels.ERG: 'case=erg' is not written as"),
        ("classes:\n  n: NOUN VERB", "give one UPOS tag"),
        ("labels:\n  A: ADP\n  A: ADV", "grammar.yaml:3: .*'A' is given twice"),
        ("labels:\n\tA: ADP", "grammar.yaml:2: .*spaces, not tabs"),
        ("version: 2", "upgrade treegraft"),
        ("just some words", "not a grammar file"),
    ],
)
def test_a_faulty_grammar_is_named_with_its_cause(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_grammar(saved(text))


@pytest.mark.parametrize(
    ("upos", "misc", "guess", "expected"),
    [
        ("NOUN", "Gloss=dog-PL-ERG", "Case=Nom|Gender=Fem", "Case=Erg|Gender=Fem|Number=Plur"),
        ("VERB", "Gloss=go|MGloss=PST.CPL-go", "Tense=Pres", "Aspect=Perf|Tense=Past"),
        ("VERB", "Gloss=neg-go.2[IMP]", "VerbForm=Inf", "Mood=Imp|Person=2|Polarity=Neg"),
        ("VERB", "Gloss=be.NPST", "Mood=Ind|Tense=Past", "Mood=Ind"),
        ("VERB", "Gloss=go-INF", "Mood=Ind", "VerbForm=Inf"),
        ("NOUN", "Gloss=1SG.POSS-dog-PL", "_", "Number=Plur|Number[psor]=Sing|Person[psor]=1"),
        ("PRON", "Gloss=1SG.POSS", "_", "Number=Sing|Person=1|Poss=Yes"),
        ("VERB", "Gloss=see-1>3PL", "_", "Number[obj]=Plur|Person=1|Person[obj]=3"),
        ("NOUN", "Gloss=dog-GEN-ERG", "_", "Case=Erg,Gen"),
        ("NUM", "Gloss=2", "NumType=Card", "NumType=Card"),
        ("ADJ", "Gloss=ill", "_", "_"),
        ("DET", "Gloss=dem", "_", "_"),
        ("NOUN", "Gloss=Nom-PL", "_", "Number=Plur"),
        ("ADP", "Gloss=zu.dem", "_", "_"),
        ("DET", "Gloss=DEM", "_", "PronType=Dem"),
        ("DET", "Gloss=dem.pl", "_", "Number=Plur|PronType=Dem"),
        ("NOUN", "Gloss=dog-erg", "_", "Case=Erg"),
        ("AUX", "Gloss=pst", "_", "Tense=Past"),
        ("NOUN", "_", "Number=Sing", "Number=Sing"),
    ],
)  # fmt: skip
def test_labels_give_their_features_and_remove_those_that_they_contradict(
    upos, misc, guess, expected
):
    word = Word("a", upos=upos, feats=Attributes(guess), misc=Attributes(misc))
    assert features_of(word, NO_GRAMMAR) == expected


def test_the_users_meanings_replace_the_usual_ones():
    grammar = Grammar(labels={"OBL": "Case=Obl", "SUBJ": "Mood=Sub", "PL": ""})
    word = Word("a", misc=Attributes("Gloss=SUBJ-go-PL-OBL"))
    assert features_of(word, grammar) == "Case=Obl|Mood=Sub"


def test_a_gloss_that_may_be_a_word_is_named_and_can_be_defined_as_a_label(saved, tmp_path):
    text, draft = saved("tölu-mi ma\ndog-PL neg\n'No dogs.'\n", "text.txt"), tmp_path / "draft"
    done = CliRunner().invoke(app, ["convert", str(text), "--draft-grammar", str(draft)])
    assert "read as words, and give no features: neg (1)" in done.stderr
    assert "Polarity" not in convert(text, "--grammar", draft)
    edited = saved(draft.read_text().replace("#  neg", "  neg"))
    assert "Polarity=Neg" in convert(text, "--grammar", edited)


def test_only_a_tag_that_follows_from_the_users_own_analysis_counts_as_checked():
    grammar = Grammar(labels={"POP": "ADP"}, classes={"dem": "DET"}, auxiliaries=("be",))
    given = sentence_of(
        Word("own", upos="NOUN", misc=Attributes("Gloss=POP"), guessed=frozenset({UPOS})),
        Word("lent", misc=Attributes("Gloss=POP|GlossLent=Yes")),
        Word("affixed", misc=Attributes("Gloss=dog-POP")),
        Word("checked", upos="ADV", xpos="dem", misc=Attributes("Gloss=POP")),
        Word("classed", xpos="dem"),
        Word("guessed", upos="PRON", xpos="dem", guessed=frozenset({UPOS, XPOS})),
        Word("is", lemma="be"),
    )
    (found,) = sentences_in(analysed(given, grammar).conllu())
    assert found.tags == ["ADP", "_", "_", "ADV", "DET", "PRON", "AUX"]
    assert checked_only(found).tags == ["ADP", "_", "_", "ADV", "DET", "_", "AUX"]


def test_features_from_glosses_are_guesses_and_leave_checked_ones_alone():
    words = Word("a", misc=Attributes("Gloss=dog-PL")), Word("b")
    (found,) = sentences_in(with_features(sentence_of(*words), NO_GRAMMAR).conllu())
    assert found.column(FEATS) == ["Number=Plur", "_"]
    assert found.open_cells(FEATS) == [True, True]
    checked = sentence_of(words[0], words[1]._replace(feats=Attributes("Case=Nom")))
    assert with_features(checked, NO_GRAMMAR) == checked


@pytest.mark.parametrize("name", ["ka", "=ka", "EVID", "all"])
def test_a_clitic_becomes_a_word_with_its_own_gloss(saved, name):
    grammar = saved(f"clitics: [{name}]\nlabels:\n  EVID: PART Evident=Nfh\n")
    _, token, host, clitic, _ = conllu.parse(convert(STORY, "--grammar", grammar))[0]
    assert (token["id"], token["form"]) == ((2, "-", 3), "nasepaka")
    assert token["misc"] == {"SpaceAfter": "No"}
    assert (host["form"], host["lemma"], host["upos"]) == ("nasepa", "sepa", "VERB")
    assert host["misc"] == {"Gloss": "3PL-run.away", "MSeg": "na-sepa", "MGloss": "3PL-run.away"}
    assert (clitic["form"], clitic["upos"], clitic["misc"]) == ("ka", "PART", {"Gloss": "EVID"})
    assert clitic["feats"] == {"Evident": "Nfh"}


def test_only_listed_clitics_are_split_and_never_in_a_checked_tree():
    word = Word("Idomumeka", misc=Attributes("MSeg=i=domu=me=ka|MGloss=and=house=ESS=EVID"))
    grammar = Grammar(clitics=("i", "ka"))
    assert analysed(sentence_of(word), grammar).forms == ["i", "domume", "ka"]
    tree = sentence_of(word._replace(head=0, deprel="root"))
    assert analysed(tree, grammar) == tree


def test_a_draft_changes_nothing_and_keeps_what_the_user_has_said(saved, tmp_path):
    plain = convert(STORY, "--draft-grammar", draft := tmp_path / "draft.yaml")
    assert convert(STORY, "--grammar", draft) == plain
    found = read_grammar(draft)
    assert found.labels == {"PL": "Number=Plur", "3": "Person=3", "EVID": ""}
    assert found.classes == {"n": "NOUN", "vi": "VERB", "dem": ""}
    own = saved("classes: {n: PROPN, 'a: b': X}\nlinkers: EZ\nauxiliaries: [sepa]\n")
    text = convert(STORY, "--grammar", own, "--tag=dem=DET", "--draft-grammar", tmp_path / "again")
    assert [tag for tree in sentences_in(text) for tag in tree.tags[:2]] == [
        "PROPN",
        "AUX",
        "DET",
        "_",
    ]
    assert convert(STORY, "--grammar", tmp_path / "again") == text
    assert read_grammar(tmp_path / "again").linkers == ("EZ",)


def test_a_lexicon_prefers_affixes_of_the_stems_class_and_whole_circumfixes():
    entries = "sepa run stem VERB,tölu dog stem NOUN,mi PL suffix NOUN,mi IMP suffix VERB,"
    entries += "ge 3 prefix _,t SUP suffix _,ge PTCP prefix _,t PTCP suffix _,ka EVID enclitic _"
    lexicon = Lexicon(Morpheme(*entry.split()) for entry in entries.split(","))
    glosses = {"Tölumi": "dog-PL", "sepamika": "run-IMP=EVID", "gesepat": "PTCP-run-PTCP"}
    assert {form: lexicon.analyse(form).written("gloss") for form in glosses} == glosses
    assert lexicon.analyse("sepakami") is lexicon.analyse("mi") is lexicon.analyse("xsepa") is None


def test_a_lexicon_lends_glosses_and_tags_that_never_pass_for_the_users_own(saved):
    lexicon = saved("\\lx tölu\n\\ps n\n\\ge dog\n\n\\lx -mi\n\\ge PL\n", "words.db")
    (found,) = sentences_in(convert(saved("Tölumi wenu.\n", "text.txt"), "--lend-from", lexicon))
    misc = "Gloss=dog-PL|MSeg=tölu-mi|MGloss=dog-PL|GlossLent=Yes|LentUPOS=NOUN"
    assert (str(found.words[0].misc), found.column(FEATS)[0]) == (misc, "Number=Plur")
    assert {*checked_only(found).tags, *checked_only(found).column(FEATS)} == {"_"}


def test_the_apalai_lexicon_alone_glosses_most_verbs_with_the_linguists_own_stem(shared, saved):
    text, lexicon = (shared / f"data/interlinear/apalai.{end}.xz" for end in ("flextext", "lift"))
    verbs = [w for tree in sentences_in(convert(text)) for w in tree.words if w.upos == "VERB"]
    bare = saved("".join(sentence_of(Word(w.form)).conllu() for w in verbs), "verbs.conllu")
    lent = [tree.words[0].misc for tree in sentences_in(convert(bare, "--lend-from", lexicon))]
    stems = [re.split("[-=]", misc.get("Gloss", "")) for misc in lent]
    right = sum(verb.misc["Gloss"] in own for verb, own in zip(verbs, stems, strict=True))
    assert right >= 0.75 * len(verbs) > 50
