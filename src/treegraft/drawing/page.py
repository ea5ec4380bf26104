"""Parsed sentences as one page that opens offline."""

from collections.abc import Iterable, Iterator
from html import escape

from treegraft.corpus.conllu import Sentence
from treegraft.drawing.trees import DOUBTFUL, with_doubts

HEAD = """<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.45 system-ui, sans-serif; color: #1c2024; background: #fff; margin: 2rem }
section { border-top: 1px solid #d5d9dd; overflow-x: auto; content-visibility: auto;
  contain-intrinsic-height: auto 16rem }
small, .tag { color: #50575e }
svg text { font-size: 11px; fill: currentColor; text-anchor: middle }
svg path { fill: none; stroke: currentColor }
svg .word { font: 14px monospace }
.doubtful { color: #b34700; stroke-dasharray: 4 2 }
</style>
"""


def tree_page(sentences: Iterable[Sentence], title: str) -> Iterator[str]:
    yield f"{HEAD}<title>{escape(title)}</title>\n"
    for number, sentence in enumerate(filter(None, sentences), 1):
        score = ""
        if sentence.confidence:
            score = f", confidence {sentence.confidence.sentence:.2f}"
            if number == 1:
                yield (
                    '<p>A <span class="doubtful">dashed orange</span> arc is doubtful: the model '
                    f"gives its head and label together less than {DOUBTFUL:.0%}.</p>\n"
                )
        yield (
            f"<section><p><bdi>{escape(sentence.words())}</bdi> "
            f"<small>sentence {number}{score}</small></p>{with_doubts(sentence)}</section>\n"
        )
