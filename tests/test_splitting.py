"""Cutting paragraphs into sentences."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from treegraft.segment.prose import split_sentences

# A bar stands for the space at which to cut.
CASES = [
    (None, "It rained.|Did it stop?|No!|We left in 1990.|12 stayed."),
    (None, 'She said "Go."|"Why?" he asked.|(Nobody knew.)|They went.'),
    (None, "J. R. Hill met Dr. Lee and J.-P. Roux on St. Kitts.|It cost 3.50 a day."),
    (None, "Am 3. Mai kam sie.|Er blieb."),
    ("en", "The U.S. Army used vol. 3, e.g. Table 2.|Gen. Ward said no.|Nobody minded."),
    ("en", "The score was 12.|Nobody cheered."),
    ("en", "She moved to the U.S.|The move was hard."),
    ("en", "The oak (Lat. Quercus) grows... and grows.|It is Ann's.|Bo wants it."),
    ("de", "Im 19. Jahrhundert kam z. B. Karl II. Stuart bzw. Otto.|1990 endete es."),
    ("de", "Er rief: „Halt!“|»Warum?«|Es war am 3. 4. 1950."),
    ("fi", "Hän oli 2. Suomen mestari.|Kisa päättyi."),
    ("fr", "Il dit : « Partez. »|M. Roy partit.|Pourquoi ?|Nul ne sait."),
    ("es", "Llegó el Sr. Gil.|¿Quién es?|¡Nadie!"),
    ("it", "Lo dice l'art. 5 del prof. Neri.|È vero."),
    ("ru", "А. С. Иванов жил в г. Туле на ул. Мира.|Он писал стихи."),
    ("he", 'ד"ר י. כהן גר בעיר.|הוא רופא.'),
    ("hi", "डॉ. राम बी.बी.सी. में हैं।|वे लिखते हैं।|क्या आप आएँगे?"),
    ("ko", "비가 왔다.|우리는 집에 있었 다.|왜 그랬을까?"),
    ("fa", "او به خانه رفت.|چرا رفت؟|سیب و… خرید."),
]


@pytest.mark.parametrize(("language", "text"), CASES)
def test_sentences(language, text):
    assert list(split_sentences(text.replace("|", " "), language)) == text.split("|")


def test_a_danda_needs_no_space():
    assert list(split_sentences("वह आया।हम गए।")) == ["वह आया।", "हम गए।"]


@given(st.text("aA1 .!?…।\"'«»()[]\n다"))
def test_no_text_is_lost(text):
    sentences = list(split_sentences(text))
    assert all(sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())
