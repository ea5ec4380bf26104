"""The time left that progress lines give."""

from types import SimpleNamespace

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
