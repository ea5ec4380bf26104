"""Trees as one page that opens offline."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from treegraft.corpus.sentence import Sentence
from treegraft.corpus.surface import text_of, translations_of
from treegraft.drawing.comparison import Panel, counts_of
from treegraft.drawing.figure import DOUBTFUL, Figure, runs_right_to_left
from treegraft.drawing.svg import STYLE, draw, escape

WIDE = 700  # pixels; a wider tree may be shrunk to fit, and so has a switch for its full size
HEAD = f"""<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root {{ color-scheme: light dark }}
body {{ font: 16px/1.45 system-ui, sans-serif; margin: 2rem }}
section {{ border-top: 1px solid #8886; content-visibility: auto;
  contain-intrinsic-height: auto 16rem }}
figure {{ margin: 0; overflow-x: auto }}
.tree {{ max-width: 100%; height: auto }}
small {{ opacity: .75 }}
small > * {{ margin-inline-end: 1em }}
nav {{ max-height: 6lh; overflow-y: auto; margin-bottom: 1em }}
nav a {{ margin-inline-end: .5em }}
@media screen {{ section:has(:checked) .tree {{ max-width: none }} }}
@media print {{
  body {{ margin: 0 }}
  section {{ content-visibility: visible; break-inside: avoid }}
  .tree {{ max-height: 85vh }}
  nav, label, small a {{ display: none }}
}}
@page {{ size: landscape }}
{STYLE}</style>
"""
DOUBTFUL_KEY = (
    "A <span class='doubtful'>dashed orange</span> arc is doubtful: the model gives its head and "
    f"label together less than {DOUBTFUL:.0%}."
)
COMPARISON_KEY = (
    "Whatever is <span class='wrong'>red</span> differs from the other file. The other file's "
    "analysis is below it, in <span class='gold'>green</span>."
)


def tree_page(trees: Iterable[tuple[Sentence, Figure]], title: str) -> Iterator[str]:
    """Yield a page with the figure of each sentence, as the sentences come."""
    panels = (Panel(n, tree, [figure], Counter()) for n, (tree, figure) in enumerate(trees, 1))
    return panel_page(panels, title)


def panel_page(panels: Iterable[Panel], title: str) -> Iterator[str]:
    yield f"{HEAD}<title>{escape(title)}</title>\n"
    is_explained = False
    for panel in panels:
        if not is_explained and any(arc.style == "doubtful" for arc in panel.figures[0].above):
            is_explained = True
            yield f"<p>{DOUBTFUL_KEY}</p>\n"
        yield _section(panel)


def comparison_page(panels: Sequence[Panel], title: str, summary: str) -> Iterator[str]:
    """Yield a page that opens with `summary`, and links each sentence that differs to the next."""
    differing = [panel for panel in panels if panel.differing]
    following = dict(pairwise(panel.number for panel in differing))
    links = (
        f'<a href="#{panel.number}"><bdi>'
        f"{escape(panel.sentence.comment('sent_id') or str(panel.number))}</bdi></a>"
        for panel in differing
    )
    yield f"{HEAD}<title>{escape(title)}</title>\n<p>{escape(summary)}</p>\n"
    if differing:
        yield f"<p>{COMPARISON_KEY}</p>\n<nav>{' '.join(links)}</nav>\n"
    for panel in panels:
        yield _section(panel, following.get(panel.number))


def _section(panel: Panel, next_difference: int | None = None) -> str:
    sentence, drawings = panel.sentence, list(map(draw, panel.figures))
    name, note = sentence.comment("sent_id"), f"sentence {panel.number}"
    if name and name != str(panel.number):
        note += f", {name}"
    if sentence.confidence:
        note += f", confidence {sentence.confidence.sentence:.2f}"
    notes = [f"<bdi>{escape(note)}</bdi>"]
    if panel.differing:
        notes.append(f'<bdi class="wrong">differs in {counts_of(panel.differing)}</bdi>')
    if next_difference:
        notes.append(f'<a href="#{next_difference}">next difference</a>')
    if any(drawing.width > WIDE for drawing in drawings):
        notes.append('<label dir="ltr"><input type="checkbox"> full size</label>')
    lines = "<br/>".join(
        f'<bdi dir="{_direction(runs_right_to_left(text))}">{escape(text)}</bdi>'
        for text in (text_of(sentence), *translations_of(sentence))
    )
    figures = "".join(f"<figure>{drawing.element()}</figure>" for drawing in drawings)
    return (
        f'<section id="{panel.number}" dir="{_direction(panel.figures[0].right_to_left)}">'
        f"<p><small>{''.join(notes)}</small><br/>{lines}</p>{figures}</section>\n"
    )


def _direction(right_to_left: bool) -> str:
    return "rtl" if right_to_left else "ltr"
