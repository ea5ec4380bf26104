"""Word lists, in an invented language."""

import bz2

import pytest

from treegraft.reading import source
from treegraft.reading.formats import read
from treegraft.reading.word_lists import read_entries
from treegraft.support.errors import InputError


def entries(text):
    return [" ".join(entry) for entry in read_entries(text.split("\n"), "list")]


@pytest.mark.parametrize(
    "text",
    [
        "tölu,dog; cur\nsepa,run away",
        'tölu;"dog; cur"\nsepa;run away\n;',
        "tölu\tdog; cur\t\nsepa\trun away",
        "tölu: dog; cur\nsepa: run away",
        "tölu:dog; cur\nsepa:run away",
        "tölu \u2013 dog; cur\nsepa \u2013 run away",
        "tölu = dog; cur\n\nsepa = run away",
        "tölu  \u2018dog; cur\u2019\nsepa \u2018run away\u2019",
        "```csv\ntölu,dog; cur\nsepa,run away\n```",
        "English,Qaa\ndog; cur,tölu\nrun away,sepa",
        "My words, May\n;;\nNo.;Form;Gloss\n1;tölu;dog\n2;tölu;cur\n3;sepa;run away",
        "Lexeme Form\tGlosses (Eng)\tDefinition\ntölu\tdog; cur\nsepa\t\trun away (of game)",
    ],
)
def test_columns_however_they_are_parted_and_named(text):
    assert entries(text) == [
        "tölu dog  tölu stem",
        "tölu cur  tölu stem",
        "sepa run.away  sepa stem",
    ]


def test_the_first_entry_is_shown_and_so_are_lines_without_one(capsys):
    entries("dog,tölu\nwenu\nrun,sepa")
    said = capsys.readouterr().err
    assert "the first form is 'dog', glossed 'tölu'" in said
    assert "list:2: left out lines that lack a form or a gloss: 1." in said


def test_columns_that_the_text_shows_to_be_swapped_are_refused_unless_they_are_named():
    lines, words = ["dog,tölu", "run,sepa", "good,wenu"], ["Tölu", "sepa", "."]
    with pytest.raises(InputError, match="seem to be swapped, since words of your text, such as"):
        read_entries(lines, "list", words)
    assert read_entries(["gloss,form", *lines], "list", words)[0].form == "tölu"
    assert read_entries(lines, "list", [*words, "dog"])[0].form == "dog"


def test_flexs_export_names_a_writing_system_in_each_marker_and_numbers_homographs():
    text = "\\lx ka\n\\hm 1\n\\g_Ind air\n\\g_Eng water\n\\lx ka\n\\lx_Qaa ka\n\\hm 2\n"
    text += "\\ps_Eng Verb\n\\d_Eng go\n\\lx ko\n\\mn ka2"
    assert entries(text) == ["ka water  ka stem", "ka go Verb ka stem", "ko go Verb ka stem"]


def test_hyphens_give_the_kind():
    text = "form,pos,gloss\n\u2011mi,sfx,-PL\nna-,,3PL\n=ka,,EVID\nu=,,and\n-ol-,,AV\nt-...-e,,PTCP"
    assert entries(text) == [
        "mi PL sfx mi suffix",
        "na 3PL  na prefix",
        "ka EVID  ka enclitic",
        "u and  u proclitic",
        "ol AV  ol infix",
        "t PTCP  t-...-e prefix",
        "e PTCP  t-...-e suffix",
    ]


def test_a_toolbox_lexicon_has_senses_and_variants():
    text = "\\lx sepa\n\\a sep\n\\ps vi\n\\ge run\n\\ps n\n\\ge race\n\\lx söp\n\\mn sepa\n"
    assert entries(text + "\\lx wenu\n\\de good; said of food that has kept well") == [
        "sepa run vi sepa stem",
        "sepa race n sepa stem",
        "söp run vi sepa stem",
        "söp race n sepa stem",
        "wenu good  wenu stem",
        "sep run vi sepa stem",
        "sep race n sepa stem",
    ]


def test_lift_has_kinds_definitions_and_entries_that_point_to_others():
    def form(tag, text):
        return f"<{tag}><form lang='x'><text>{text}</text></form></{tag}>"

    def pointing(text, ref, trait):
        relation = f"<relation type='_component-lexeme' ref='{ref}'><trait name='{trait}'/>"
        return f"<entry>{form('lexical-unit', text)}{relation}</relation></entry>"

    text = f"""<lift><entry id='e'>{form("lexical-unit", "sep-")}{form("citation", "sepa")}
    <trait name='morph-type' value='bound root'/>
    <sense><grammatical-info value='Verb'/>{form("definition", "run")}
    <subsense id='s'><gloss lang='en'><text>flow</text></gloss></subsense></sense>
    <sense>{form("definition", "to be the first at a feast")}</sense></entry>
    {pointing("söp", "e", "variant-type")}{pointing("sip", "s", "variant-type")}
    {pointing("sepawenu", "e", "complex-form-type")}
    <entry>{form("lexical-unit", "ka")}<trait name='morph-type' value='enclitic'/>
    {form("variant", "k")}<sense><gloss lang='en'><text>EVID</text></gloss></sense></entry>
    </lift>"""
    assert entries(text) == [
        "sep run Verb sepa stem",
        "sep flow Verb sepa stem",
        "söp run Verb sepa stem",
        "söp flow Verb sepa stem",
        "sip flow Verb sepa stem",
        "ka EVID  ka enclitic",
        "sepa run Verb sepa stem",
        "sepa flow Verb sepa stem",
        "k EVID  ka enclitic",
    ]


@pytest.mark.parametrize(
    "line", ["\\tx wenu\n", "\\tx " + "wenu " * 100 + "\n"], ids=["many", "long"]
)
def test_a_file_that_unpacks_to_too_much_is_refused_before_its_end(line, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "MAX_UNPACKED", (100_000, 1000))
    (path := tmp_path / "big.sfm.bz2").write_bytes(bz2.compress(line.encode() * 2000 + b"\xff"))
    for reading in (
        lambda: read(path),
        lambda: read_entries(source.Source.open(path).lines(), path.name),
    ):
        with pytest.raises(InputError, match="over the limit of 100,000 characters or 1,000 lines"):
            reading()
