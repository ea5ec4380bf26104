"""Trees as SVG. `data-word` says which word a part belongs to."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from math import copysign
from typing import NamedTuple

from treegraft.drawing.figure import Figure, follows_direction
from treegraft.drawing.layout import GAP, SMALL_SIZE, WORD_SIZE, Route, lay_out, text_width

LEVEL, LINE = 22, 16  # pixels
# The first of two values is for programs that know no `light-dark` or `Canvas`.
STYLE = f""".tree {{ direction: ltr }}
.tree text {{ font: {SMALL_SIZE}px monospace; fill: currentColor; text-anchor: middle;
  unicode-bidi: plaintext }}
.tree text[direction] {{ unicode-bidi: embed }}
.tree text.wrong {{ font-weight: bold }}
.tree .word {{ font-size: {WORD_SIZE}px }}
.tree .arc text {{ paint-order: stroke; stroke: #fff; stroke: Canvas; stroke-width: 3px;
  stroke-dasharray: none }}
.tree path {{ fill: none; stroke: currentColor; stroke-linejoin: round }}
.tree rect {{ fill: none }}
.tag, .feature, .token {{ color: #50575e; color: light-dark(#50575e, #b0b8c0) }}
.tree .lemma, .tree .morphemes {{ font-style: italic }}
.gloss {{ color: #6b3fa0; color: light-dark(#6b3fa0, #c9a8f5) }}
.lent {{ color: #50575e; color: light-dark(#50575e, #b0b8c0) }}
.tree .lent {{ font-style: italic }}
.doubtful {{ color: #b34700; color: light-dark(#b34700, #ffab66); stroke-dasharray: 4 2 }}
.wrong {{ color: #c4161c; color: light-dark(#c4161c, #ff8a8a); stroke-width: 2 }}
.gold {{ color: #16743a; color: light-dark(#16743a, #6fd692); stroke-dasharray: 4 2 }}
"""


class Drawing(NamedTuple):
    content: str
    width: int
    height: int

    def element(self, top: int = 0) -> str:
        size = _size(self.width, self.height)
        place = f'y="{top}" {size}' if top else size
        return f'<svg class="tree" role="img" {place}>{self.content}</svg>'


def _size(width: int, height: int) -> str:
    """Return the attributes that give a drawing its size, and let a page scale it."""
    return f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'


def escape(text: str) -> str:
    """Escape text for XML, and replace the control characters that XML cannot hold."""
    return html.escape(re.sub("[\0-\x08\x0b-\x1f\ufffe\uffff]", "\ufffd", text))


def draw(figure: Figure) -> Drawing:
    layout, parts = lay_out(figure), []
    base = LINE + LEVEL * max((route.level for route in layout.above), default=0)
    foot = base + 8 + LINE * (len(figure.rows) + bool(figure.tokens))
    for word, (centre, width, *cells) in enumerate(
        zip(layout.centres, layout.widths, *figure.rows, strict=True), 1
    ):
        left, size = centre - (width + GAP) / 2 + 2, f'height="{foot - base}"'
        parts.append(
            f'<rect data-word="{word}" x="{left:.0f}" y="{base + 1}" width="{width + GAP - 4:.0f}" '
            f'{size} rx="4"/>'
        )
        for row, (text, style) in enumerate(cells):
            # A word's larger letters reach further down, so it stands a pixel higher.
            y = base + 18 + LINE * (row + bool(figure.tokens)) if row else base + 17
            if text:
                attributes = f'class="{style}" data-word="{word}"'
                is_of_the_text = style.startswith(("word", "lemma", "morphemes"))
                if figure.right_to_left and is_of_the_text and follows_direction(text):
                    attributes += ' direction="rtl"'  # which turns a bracket round
                parts.append(_text(text, centre, y, attributes))
    for token in figure.tokens:
        first, last = layout.centres[token.positions[0]], layout.centres[token.positions[-1]]
        parts.append(f'<path class="token" d="M{first:.0f} {base + 21}v3H{last:.0f}v-3"/>')
        parts.append(_text(token.form, (first + last) / 2, base + 35, 'class="token"'))
    parts += [*_arcs(layout.above, base, 1), *_arcs(layout.below, foot + 2, -1)]
    depth = max((LEVEL * route.level + LINE for route in layout.below), default=0)
    return Drawing("".join(parts), round(layout.width), foot + depth + 4)


def _text(text: str, x: float, y: float, attributes: str = "") -> str:
    return f'<text {attributes} x="{x:.0f}" y="{y:.0f}">{escape(text)}</text>'


def _arcs(routes: Sequence[Route], base: int, up: int) -> Iterator[str]:
    """Yield each arc as SVG, highest first, so that a label covers any line that crosses it."""
    for arc, level, start, end in sorted(routes, key=lambda route: -route.level):
        top = base - up * LEVEL * level
        path = f"M{start:.0f} {base if arc.head else top}V{top}H{end:.0f}V{base}"
        path += f"m-3 {-6 * up}l3 {6 * up}l3 {-6 * up}"
        # The label of a long arc stays near its dependent.
        reach = min(abs(start - end) / 2, text_width(arc.label, SMALL_SIZE) / 2 + 3 * GAP)
        label = _text(
            arc.label, end + copysign(reach, start - end), top - 3 if up > 0 else top + 12
        )
        yield f'<g class="arc {arc.style}" data-word="{arc.word}"><path d="{path}"/>{label}</g>'


def svg_file(figures: Iterable[Figure]) -> Iterator[str]:
    """Yield the text of an SVG file that shows the figures one below the other."""
    drawings, top = list(map(draw, figures)), 0
    width, height = max((d.width for d in drawings), default=0), sum(d.height for d in drawings)
    yield f'<svg xmlns="http://www.w3.org/2000/svg" {_size(width, height)}>\n'
    yield f"<style>{STYLE}</style>\n"
    for drawing in drawings:
        yield drawing.element(top) + "\n"
        top += drawing.height
    yield "</svg>\n"
