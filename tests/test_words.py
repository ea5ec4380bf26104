"""Cutting sentences into words."""

from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from treegraft.corpus.conllu import read_conllu
from treegraft.segment.words import Spelling, sentence_of, split_words


def tokenise(text, language=None, **more):
    return sentence_of(split_words(text, Spelling(language=language, **more)), 1)


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        (None, "K'iche' (quc), yes!!!", "K'iche' ( quc ) , yes !!!"),
        (None, "He said 'go on' twice.", "He said ' go on ' twice ."),
        (None, "1,250.50 at 12:30, i.e. well-known...", "1,250.50 at 12:30 , i.e. well-known ..."),
        (
            None,
            "See https://a.org/b?c=1, or a.b@c.org.",
            "See https://a.org/b?c=1 , or a.b@c.org .",
        ),
        ("yo", normalize("NFD", "Ọ̀rọ̀ náà."), normalize("NFD", "Ọ̀rọ̀ náà .")),
        ("fa", "می\u200cروم؟", "می\u200cروم ؟"),
        ("hi", "यह किताब है।", "यह किताब है ।"),
        ("en", "I don't know John's dog.", "I do n't know John 's dog ."),
        ("fr", "L'homme qu'il voit aujourd'hui", "L' homme qu' il voit aujourd'hui"),
        ("it", "nell'acqua", "nell' acqua"),
        ("fi", "vaa'an EU:n", "vaa'an EU : n"),
    ],
)
def test_words(language, text, words):
    assert list(tokenise(text, language).forms) == words.split(" ")


def test_more_characters_can_belong_to_words():
    assert list(tokenise("ma:ta ]^a.", word_characters=":]^").forms) == ["ma:ta", "]^a", "."]


@given(st.text("aé1 .'-@/:_#\u0301\u200d\u200b😀", min_size=1), st.sampled_from([None, "en", "fr"]))
def test_the_words_give_the_text_back(text, language):
    text = " ".join(text.split()) or "a"
    sentence = tokenise(text, language)
    spaces = [
        "" if sentence.lines[i].endswith("SpaceAfter=No") else " " for i in sentence.word_lines
    ]
    assert "".join(map(str.__add__, sentence.forms, spaces)).strip() == text


@pytest.mark.parametrize(("code", "name"), [("en", "ewt"), ("fi", "tdt"), ("it", "isdt")])
def test_most_tokens_of_a_treebank_are_found(shared, code, name):
    found = total = 0
    for tree in read_conllu(next(shared.glob(f"data/*/*/{code}_{name}-ud-dev.conllu.xz"))):
        text = next(line[9:] for line in tree.lines if line.startswith("# text = "))
        ours = set(tokenise(" ".join(text.split()), code).forms)
        tokens = [form for form in tree.forms if form in text]
        found, total = found + sum(form in ours for form in tokens), total + len(tokens)
    assert found / total > 0.92
