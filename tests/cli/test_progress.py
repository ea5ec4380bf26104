"""The time left that progress lines give."""

import re
import sys
from types import SimpleNamespace

from treegraft.model.nn.transformer.words import Transformer
from treegraft.settings import FeatureSource
from treegraft.support import progress


def test_the_time_left_is_right_though_items_come_in_bursts(monkeypatch):
    clock, told = SimpleNamespace(now=0.0), []
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))

    def bursts():
        for _ in range(4):
            clock.now += 40
            yield from range(1000)

    with progress.reporting_to(told.append):
        list(progress.track(bursts(), "words", 4000))
    assert told == [
        "1,000 of 4,000 words, about 0:02:00 left",
        "2,000 of 4,000 words, about 0:01:20 left",
        "3,000 of 4,000 words, about 0:00:40 left",
    ]


def test_the_bars_time_left_leaves_loading_out(monkeypatch, capsys):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")

    def bursts():
        for seconds in (20, 1, 7, 1):  # two threads, which first load for 13 seconds
            clock.now += seconds
            yield from range(1000)
        clock.now += 2

    list(progress.track(bursts(), "words", 10_000))
    assert "about 0:00:22 left" in capsys.readouterr().err


def test_a_long_sentence_shows_its_parts(xlmr, monkeypatch, capsys):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", -1)
    transformer = Transformer(FeatureSource(transformer=str(xlmr), layers=(1,))).eval()
    sentences = ["the"], ["the"] * 600
    list(progress.track((transformer([words]) for words in sentences), "sentences"))
    transformer(sentences)  # with no progress to show
    parts = re.findall(r"long sentence: part (\d+) of (\d+)", capsys.readouterr().err)
    assert len(parts) > 1
    assert parts == [(str(number + 1), str(len(parts))) for number in range(len(parts))]
