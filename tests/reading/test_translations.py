"""Translations as they come."""

from random import Random

import pytest
from helpers import conllu_of

from treegraft import InputError
from treegraft.reading.translations.pairs import read_pairs

OWN = "\n".join(
    [
        "\ufeff\\id MRK A title",
        "\\h Màrk",
        "\\ip An introduction",
        "that goes on.",
        "\\c 1",
        "\\s1 A heading",
        "\\p",
        '\\v 1 \\w Benn|strong="G1"\\w*, \\add ak\\add* \\f + \\fr 1:1 \\ft A note.\\f*',
        "\\q1 \\wj ñaar \\+nd bi\\+nd*\\wj*.",
        "\\s A heading inside \\v 2-3 Ñett~ak ñeent.",
        '\\v 4 \\qt-s |who="x"\\*Juróom.\\qt-e\\* \\x - \\xo 1:4 \\xt Mat 1\\x*',
        "\\v 5 Only here.",
    ]
)
OTHER = ["One, and two.", "Three.", "Four.", "Five."]
JOINED = [("Benn, ak ñaar bi.", OTHER[0]), ("Ñett ak ñeent.", "Three. Four."), ("Juróom.", "Five.")]
TMX = """<?xml version="1.0"?><!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx version="1.4"><body>
<tu><tuv xml:lang="EN-gb"><seg>"Yes", <bpt>&lt;b></bpt>he<ept>&lt;/b></ept> said</seg></tuv>
<tuv xml:lang="fr"><seg>Oui</seg></tuv><tuv xml:lang="wol"><seg>Waaw; de</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>Alone</seg></tuv></tu></body></tmx>"""


@pytest.fixture
def pairs_of(tmp_path):
    def pairs_of(**files):
        paths = [tmp_path / name.replace("_", ".") for name in files]
        for path, text in zip(paths, files.values(), strict=True):
            if path.suffix == ".d":
                path.mkdir()
                path /= "42MRK.SFM"
            path.write_text(text if isinstance(text, str) else "\r\n".join(text), newline="")
        return [(pair.own, pair.other) for pair in read_pairs(paths, "wo")]

    return pairs_of


def test_verses_are_joined_by_their_references(pairs_of, tmp_path):
    named = [f"MRK 1:{number} {text}" for number, text in enumerate(OTHER, 1)]
    assert pairs_of(own_d=OWN, other_txt=["MAT 1:1 Elsewhere.", *reversed(named)]) == JOINED
    with pytest.raises(InputError, match=r"put a vref\.txt beside"):
        pairs_of(own_usfm=OWN, other_txt=OTHER)
    (tmp_path / "vref.txt").write_text("".join(f"MRK 1:{number}\n" for number in range(1, 5)))
    assert pairs_of(own_usfm=OWN, other_txt=OTHER) == JOINED


def test_a_verse_a_line_may_be_missing_or_merged(pairs_of):
    own = ["", JOINED[0][0], JOINED[1][0], "<range>", "Juróom.", "Only here.", "", ""]
    assert pairs_of(own_txt=own, other_txt=["Only there.", *OTHER, " "]) == JOINED


def test_real_usfm(shared):
    folder = shared / "data/translations/formats/usfm"
    pairs = read_pairs([folder / "fra_fob", folder / "eng-web-c"], "fr")
    assert len(pairs) >= 25 + 14  # the verses of Philemon and 3 John
    assert not any(mark in pair.own + pair.other for pair in pairs for mark in "\\|")
    first = next(pair for pair in pairs if pair.place == "3JN 1:1")
    assert first.other == "The elder to Gaius the beloved, whom I love in truth."


@pytest.mark.parametrize(
    "file",
    [
        {"both_tmx": TMX},
        {"both_txt": 'Waaw; de\t"""Yes"", he said"\n\nAlone\t\nNone\t\n'},
        {"both_tsv": 'Waaw; de\t"Yes", he said\n'},
        {"both_csv": '"Waaw; de";"""Yes"", he said"\n'},
        {"both_tsv": '```\n"Waaw; de"\t"""Yes"", he said"\n```'},
        {"both_tsv": '"Waaw; de","""Yes"", he said",\n'},
        {"both_csv": 'My notes\nNo.,English,Wolof\n1,"""Yes"", he said",Waaw; de\n'},
        {"both_tsv": 'fr\two\ten\nOui\tWaaw; de\t"Yes", he said\n'},
        {"both_tsv": 'text\tgloss\ttranslation\nWaaw; de\tyes FOC\t"Yes", he said\n'},
        {
            "both_conllu": '# text = Waaw; de\n# text_en = "Yes", he said\n'
            + conllu_of(["Waaw;", "de"])
        },
    ],
)
def test_one_file_with_both_sides(pairs_of, file):
    assert pairs_of(**file) == [("Waaw; de", '"Yes", he said')]


def test_a_table_is_never_read_by_a_guess(pairs_of):
    with pytest.raises(InputError, match=r"both\.csv:1: need two columns.* found 3"):
        pairs_of(both_csv="French,Wolof,English\nOui,Waaw,Yes\n")
    with pytest.raises(InputError, match=r"both\.csv:2: found more columns than the header"):
        pairs_of(both_csv="Wolof,English\nWaaw, de,Yes\n")


def test_a_line_without_a_reference_is_reported(pairs_of, capsys):
    own = [f"MRK\u00a01:{number} Waaw." for number in range(1, 12)]
    assert len(pairs_of(a=[*own[:2], "that goes on", *own[2:]], b=own)) == 11
    assert "a:3: left out lines that start with no reference" in capsys.readouterr().err


def test_sides_that_do_not_match_are_found(pairs_of, capsys):
    rng = Random(0)
    lengths = [rng.randint(2, 30) for _ in range(400)]
    own, other = ["ba " * n for n in lengths], ["one " * (n + rng.randint(0, 3)) for n in lengths]
    assert len(pairs_of(a=own, b=other)) == 400
    with pytest.raises(InputError, match=r"a has 400 lines, and .*b has 399"):
        pairs_of(a=own, b=other[1:])
    with pytest.raises(InputError, match="from about line 121, each translation stands 2 later"):
        pairs_of(a=own, b=[*other[:120], "a title", "and another", *other[120:-2]])
    with pytest.raises(InputError, match="seem not to translate each other"):
        pairs_of(a=own, b=other[::-1])
    assert len(pairs_of(a=own, b=[*other[:40], *other[41:80], "extra", *other[80:]])) == 360
    assert "40 such pairs are left out" in capsys.readouterr().err
