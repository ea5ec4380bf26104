"""Files of the kinds that are easily misread. The sentences are in an invented language."""

import conllu
import pytest
from glossed_files import PART, SAME, eaf

from treegraft.corpus.conllu import LEMMA, UPOS, XPOS
from treegraft.corpus.glossary import glossary_of
from treegraft.corpus.glosses import glosses_in
from treegraft.reading.formats import format_of, read
from treegraft.reading.source import ReadOptions, Source
from treegraft.support.errors import InputError

DOGS, GOOD = "tölumi/dog-PL sepaka/run-PST", "ke/this wenumi/good-PL"
WITHIN = "Included_In"


@pytest.fixture
def sentences(tmp_path):
    def sentences(text, name="file.txt", **options):
        (tmp_path / name).write_text(text, "utf-8")
        return list(read(tmp_path / name, ReadOptions(**options)))

    return sentences


def shown(sentences):
    return [
        " ".join(f"{f}/{g}".rstrip("/") for f, g in zip(s.forms, glosses_in(s), strict=True))
        for s in sentences
    ]


def comments(sentences, key):
    return [conllu.parse(sentence.conllu())[0].metadata.get(key) for sentence in sentences]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "examples.csv",
            "ID,Language_ID,Primary_Text,Analyzed_Word,Gloss,Translated_Text\n"
            "7,q,,tölu-mi\tsepa-ka,dog-PL\trun-PST,Dogs ran.\n"
            '8,q,Ke wenumi,ke\\twenu-mi,this\\tgood-PL,"Good, these."',
        ),
        (
            "sheet.csv",
            "My notes;;\n\nRef;Sentence;Glosses;Free translation\n"
            "7;tölu-mi sepa-ka;dog-PL run-PST;Dogs ran.\n;;;\n"
            "8;ke wenu-mi;this good-PL;Good, these.",
        ),
        (
            "grid.csv",
            "7,tölu-mi,sepa-ka\n,dog-PL,run-PST\n,'Dogs ran.',\n,,\n"
            "8,ke,wenu-mi\n,this,good-PL\n,\"'Good, these.'\",",
        ),
        (
            "spaced.tsv",
            "7\ttölu-mi\tsepa-ka\n\t\t\n\tdog-PL\trun-PST\n\n\t\"'Dogs\nran.'\"\n\n"
            "8\tke\twenu-mi\n\n\tthis\tgood-PL\n\n\t'Good, these.'",
        ),
        (
            "export.txt",
            "\\line_id 7\n\\words tölu-mi sepa-ka\n\\my_gloss dog-PL run-PST\n\\free Dogs ran.\n"
            "\\line_id 8\n\\words ke wenu-mi\n\\my_gloss this good-PL\n\\free Good, these.",
        ),
        (
            "numbered morphemes.sfm",
            "\\id Dogs\n\\ref 7\n\\tx tölumi sepaka\n\\mb tölu -mi sepa -ka\n\\id 4 -5 6 -1\n"
            "\\ge dog -PL run -PST\n\\ft Dogs ran.\n"
            "\\ref 8\n\\tx ke wenumi\n\\mb ke wenu -mi\n\\id 2 3 -5\n\\ge this good -PL\n"
            "\\ft Good, these.",
        ),
        (
            "four lines.txt",
            "(7) tölumi sepaka\n tølumi sebaga\n tölu-mi sepa-ka\n dog-PL run-PST\n 'Dogs ran.'\n"
            "(8) ke wenumi\n ge wenumi\n ke wenu-mi\n this good-PL\n 'Good, these.'",
        ),
        (
            "long translations.txt",
            "(7) tölu-mi sepa-ka\n dog-PL run-PST\n \u2018Dogs\n ran.\u2019\n\n"
            "(8) ke wenu-mi\n this good-PL\n \u2018Good,\n these.\u2019",
        ),
        (
            "readings.txt",
            "(7) tölu-mi sepa-ka\n dog-PL run-PST\n *'Dogs run.'\n 'Dogs ran.'\n (Ana, May 3)\n\n"
            "Compare the plural in the next one.\n\n"
            "(8) ke wenu-mi\n this good-PL\n 'Good, these.'\n Lit. 'This goods.'\n Source: Ana",
        ),
        (
            "typeset.txt",
            "7  [NP tölu\u2011mi] [sepa\u2013ka]VP\n   dog\u2011PL run\u2013PST\n   'Dogs ran.'\n"
            "8  [[ke]_i wenu]\x1emi\n   [this good]\u2010PL\n   'Good, these.'",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_each_line_goes_to_its_sentence_and_role(sentences, name, text, capsys):
    found = sentences(text, name)
    assert shown(found) == [DOGS, GOOD]
    assert comments(found, "sent_id") == ["7", "8"]
    assert comments(found, "translation") == ["Dogs ran.", "Good, these."]
    assert "warning" not in capsys.readouterr().err
    assert all(
        aside in "".join(s.conllu() for s in found)
        for aside in ("Ana, May", ": Ana", "Compare", "tø")
        if aside in text
    )


def test_examples_run_on_with_bare_translations(sentences):
    dogs, good = "tölu-mi sepa-ka\ndog-PL run-PST\n", "ke wenu-mi\nthis good-PL\n"
    found = sentences(
        f"{dogs}Dogs ran.\n{good}\u00abThese are good\u00bb, I said.\n{dogs}They ran off."
    )
    assert shown(found) == [DOGS, GOOD, DOGS]
    assert comments(found, "translation")[::2] == ["Dogs ran.", "They ran off."]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "\\ex\n\\gll tölu-mi \\\\\n dog-PL \\\\\n\\glt `dogs'", "this is LaTeX"),
        ("a.txt", "1\n00:00:01,000 --> 00:00:02,500\nWenu.\n", "this is a subtitle file"),
        ("a.vtt", "WEBVTT\n\nWenu.", "this is a subtitle file"),
        ("a.xlsx", "PK", "Excel workbook; save the sheet as CSV"),
        ("a.tsv", "1\ttölu sepa\tdog run", "if it is table, name it with convert --format"),
        ("a.txt", "It is known. " * 9 + "\ntölu-mi\ndog-PL\nSo it goes.", "if it is leipzig"),
        ("a.sfm", "\\tx 1\n\\ft Dogs.\n\\tx 2\n\\ft Cats.", "numbers or markers, such as '1'"),
        ("a.csv", "text,gloss\nke wenu,this good, fine", r"a\.csv:2: found 3 columns"),
    ],
    ids=range(8),
)
def test_a_file_in_doubt_or_of_another_format_is_named(sentences, name, text, message):
    with pytest.raises(InputError, match=message):
        sentences(text, name)


def test_the_columns_of_a_table_can_be_chosen(sentences):
    text = "1\ttölu-mi sepa-ka\tdog-PL run-PST"
    found = sentences(text, "a.tsv", format="table", tiers={"word": ["2"], "gloss": ["3"]})
    assert shown(found) == [DOGS]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tölumi\tdog-PL\nsepaka\trun-PST\nke\tthis\nwenumi\tgood-PL", "word-list"),
        ("ke this\nwenumi good-PL", "word-list"),
        ("word,gloss\ntölu-mi,dog-PL\nke wenu,this good\nke,this", "word-list"),
        ("text,gloss\nke wenu-mi,this good-PL", "table"),
        ("id\ttext\tgloss\ta\tb\tc\n1\tke u\tthis too\t\t\t\n2\tke u\tthis too", "table"),
        ("ke\twenu-mi\nthis\tgood-PL\n'Good, these.'", "leipzig"),
    ],
)
def test_a_lender_is_told_from_its_content(text, expected):
    assert format_of(Source.of(text), ReadOptions(otherwise="word-list")).name == expected


def test_tags_that_have_drifted_stay_with_their_morphemes(sentences):
    [found] = sentences("\\tx ke   u    tölumi\n\\mb ke   u    tölu -mi\n\\ps dem  prt n     -sfx")
    assert found.column(XPOS) == ["dem", "prt", "n"]


def test_notation_is_no_part_of_a_word(sentences):
    [found] = sentences(
        "(1) \u00abt\u2039ol\u203aölu ke-mi!\u00bb\n \u2039AV\u203adog this[M]-PL!\n 'x'"
    )
    assert shown([found]) == ["\u00ab tolölu/<AV>dog kemi/this[M]-PL ! \u00bb"]
    assert shown(sentences("\\t ke ?\u00bb\n\\m ke ?\u00bb\n\\g this ?\u00bb")) == [
        "ke/this ? \u00bb"
    ]
    paused = "\\tx <sil> ke (0.4) <<fs>we> <<pr>wenu> <bien>\n\\ge <sil> this **** *** good well"
    assert shown(sentences(paused)) == ["ke/this wenu/good <bien>/well"]


@pytest.mark.parametrize(
    ("words", "grammatical"),
    [
        ("*tölu-mi sepa-ka", "no"),
        ("?* tölu-mi sepa-ka", "no"),
        ("*[tölu-mi] sepa-ka", "no"),
        ("tölu-mi (*sepa-ka)", "no"),
        ("*(tölu-mi) sepa-ka", None),
    ],
)
def test_a_starred_example_is_marked(sentences, words, grammatical):
    found = sentences(text := f"(1) {words}\n dog-PL run-PST\n 'Dogs ran.'")
    assert bool(glossary_of(found)) == (not grammatical)
    assert len(sentences(text, to_learn=True)) == (0 if grammatical else 1)
    assert shown(found)[0].replace("( ", "").replace(" )", "") == DOGS
    assert comments(found, "grammatical") == [grammatical]


def test_flex_keeps_guesses_as_guesses_and_loses_nothing(sentences):
    def items(**values):
        return "".join(f"<item type='{k}' lang='x'>{v}</item>" for k, v in values.items())

    def word(form, status, **values):
        morphemes = f"<morphemes analysisStatus='{status}'><morph>{items(txt=form, **values)}"
        return f"<word guid='{form}1'>{items(txt=form)}{morphemes}</morph></morphemes></word>"

    [found] = sentences(
        "<document><interlinear-text guid='t'><paragraphs><paragraph><phrases>"
        "<phrase guid='p' speaker='Ana' media-file='m' begin-time-offset='5' end-time-offset='90'>"
        f"<words>{word('tölu', 'guessByHumanApproved', cf='tölu', gls='dog', msa='n')}"
        f"{word('söp', 'humanApproved', gls='run', glsAppend='PST', msa='v', hn='2')}</words>"
        "</phrase></phrases></paragraph></paragraphs>"
        "<media-files><media guid='m' location='dogs.wav'/></media-files>"
        "</interlinear-text></document>"
    )
    assert shown([found]) == ["tölu/dog söp/run.PST"]
    assert [word.guessed for word in found.words] == [{LEMMA, UPOS, XPOS}, set()]
    assert found.words[1].misc["Note[morph-hn-x]"] == "2"
    assert found.comments[2:] == [
        "# speaker_id = Ana",
        "# sent_timecode = 5, 90",
        "# note[text-guid] = t",
        "# note[media-file] = dogs.wav",
        "# note[phrase-guid] = p",
        "# note[word-guids] = tölu1 söp1",
    ]


def parts(name, parent, *values):
    return name, PART, parent, [(f"{parent}0", value) for value in values]


def each(name, parent, *values):
    return name, SAME, parent, [(f"{parent}{n}", value) for n, value in enumerate(values)]


SPEECH = "Qaa", "", "", [((0, 20), "tölumi sepaka")]
WORDS = parts("kata", "Qaa", "tölumi", "sepaka")


@pytest.mark.parametrize(
    "tiers",
    [
        [
            ("turn", "", "", [((0, 20), "")]),
            ("Qaa", WITHIN, "turn", [((0, 20), "14")]),
            WORDS,
            each("gloss", "kata", "dog-PL", "run-PST"),
        ],
        [SPEECH, WORDS, parts("gloss", "Qaa", "dog-PL", "run-PST")],
        [SPEECH, WORDS, each("gloss", "Qaa", "dog-PL run-PST")],
        [SPEECH, WORDS, parts("gloss", "Qaa", "dog", "-PL", "run", "-PST")],
        [SPEECH, ("gloss", "", "", [((0, 20), "dog-PL run-PST")])],
        [
            SPEECH,
            each("gloss", "Qaa", "dog-PL run-PST"),
            ("scene", "", "", [((0, 30), "MEAL")]),
            ("to", WITHIN, "scene", [((0, 10), "C"), ((10, 20), "A")]),
        ],
        [
            SPEECH,
            parts("tokens", "Qaa", "tölumi", "sepaka"),
            parts("words", "Qaa", "#", "tölumi", "sepaka"),
            each("gloss", "words", "", "dog-PL", "run-PST"),
            each("graid", "words", "#nc", "np", "v"),
        ],
    ],
    ids=["numbers", "sisters", "one line", "morphemes", "top tier", "codes", "two of words"],
)
def test_elan_words_come_from_the_tier_of_the_glosses(sentences, tiers):
    assert shown(sentences(eaf(*tiers))) == [DOGS]


def test_an_elan_tier_without_a_role_is_kept(sentences):
    [found] = sentences(eaf(SPEECH, WORDS, each("ref index", "kata", "np|s", "v")))
    assert [word.misc["Note[ref_index]"] for word in found.words] == ["np\u00a6s", "v"]


def test_each_top_tier_is_a_speaker_unless_two_run_together(sentences):
    found = sentences(eaf(SPEECH, ("Ben", "", "", [((20, 30), "ke wenumi")])))
    assert [(s.comment("speaker_id"), s.forms[0]) for s in found] == [
        ("Qaa", "tölumi"),
        ("Ben", "ke"),
    ]
    translated = eaf(SPEECH, ("Spanish", "", "", [((0, 20), "corrieron los perros")]))
    with pytest.raises(InputError, match=r"Qaa has 'tölumi sepaka'; Spanish has .* --tier text="):
        sentences(translated)
    [chosen] = sentences(translated, tiers={"text": ["Qaa"]})
    assert chosen.comment("note[Spanish]") == "corrieron los perros"


def test_a_translation_goes_to_its_own_speaker(sentences):
    found = sentences(
        eaf(
            ("tx@A", "", "", [((0, 30), "tölumi sepaka")]),
            ("tx@B", "", "", [((10, 20), "wenu")]),
            ("ft@A", "", "", [((0, 30), "Dogs ran.")]),
            ("ft@B", "", "", [((10, 30), "Good.")]),
        )
    )
    assert comments(found, "translation") == ["Dogs ran.", "Good."]


def test_utf_16_is_named(tmp_path):
    (path := tmp_path / "list.txt").write_text("wenu\tgood\n", "utf-16")
    with pytest.raises(InputError, match="this is UTF-16; save it as UTF-8"):
        read(path)


@pytest.mark.parametrize(
    "text",
    [
        "A title\n7\ttölu-mi\tsepa-ka\ndog-PL\trun-PST\n\n8\tke\twenu-mi\nthis\tgood-PL",
        "7 tölu-mi sepa-ka\ndog-PL run-PST\n\n8 ke wenu-mi\nthis good-PL",
        "(7)\ttölu-mi\tsepa-ka\n\tdog-PL  run-PST\n\n(8)\tke\twenu-mi\n\tthis\tgood-PL",
        "(7) tölu-mi\tsepa-ka\n\tdog-PL run-PST\n\n(8) ke\twenu-mi\nthis\tgood-PL",
        "```tsv\nid\ttext\tgloss\n7\ttölu-mi sepa-ka\tdog-PL run-PST\n"
        "8\tke wenu-mi\tthis good-PL\n```",
    ],
)
def test_numbers_stray_spaces_and_code_fences_move_no_gloss(sentences, text):
    found = sentences(text)
    assert (shown(found), comments(found, "sent_id")) == ([DOGS, GOOD], ["7", "8"])


def test_a_cell_of_several_words_is_one_gloss_though_the_next_word_has_none(sentences):
    found = sentences("tölu-mi\tsepa\tMika\ndog-PL\trun away\n'Dogs flee Mika.'")
    assert shown(found) == ["tölumi/dog-PL sepa/run.away Mika"]
