"""Trees as SVG, for pages that need no script."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import count
from unicodedata import combining, east_asian_width

from treegraft.corpus.conllu import Sentence, universal_relation

LETTER, GAP, LEVEL = 8.6, 18, 24  # pixels
DOUBTFUL = 0.5  # below this probability that head and label are both right
Arc = tuple[int, int, str, str]  # dependent, head, relation and style


def _width(text: str) -> float:
    cells = (0 if combining(c) else 1 + (east_asian_width(c) in "WF") for c in text)
    return LETTER * sum(cells)


def _levels(arcs: Sequence[Arc]) -> dict[int, int]:
    """Each dependent's arc lies above all shorter ones that it overlaps, and the root's on top."""
    levels: dict[int, int] = {}
    placed: list[tuple[int, int, int]] = []
    for word, head, _, _ in sorted(arcs, key=lambda arc: (not arc[1], abs(arc[0] - arc[1]))):
        left, right = sorted((word, head)) if head else (0, 10**9)
        levels[word] = 1 + max((n for a, b, n in placed if a < right and left < b), default=0)
        placed.append((left, right, levels[word]))
    return levels


def _arcs(arcs: Sequence[Arc], centres: Sequence[float], base: float, up: int) -> Iterator[str]:
    levels = _levels(arcs)
    for word, head, relation, style in arcs:
        end, top = centres[word - 1], base - up * LEVEL * levels[word]
        start = centres[head - 1] + (6 if word > head else -6) if head else end
        path = f"M{start:.0f} {base if head else top}V{top}H{end:.0f}V{base}"
        path += f"m-3 {-6 * up}l3 {6 * up}l3 {-6 * up}"
        label = f'<text x="{(start + end) / 2:.0f}" y="{top - 3 if up > 0 else top + 12}">'
        yield f'<g class="arc {style}"><path d="{path}"/>{label}{escape(relation)}</text></g>'


def against_gold(predicted: Sentence, gold: Sentence) -> str:
    """The predicted arcs above the words. Where one is wrong, the right one hangs below."""
    above, below = list[Arc](), list[Arc]()
    for word in range(len(gold)):
        given, right = (
            (s.heads[word] or 0, universal_relation(s.relations[word])) for s in (predicted, gold)
        )
        above.append((word + 1, *given, "right" if given == right else "wrong"))
        if given != right:
            below.append((word + 1, *right, "gold"))
    return _tree(gold.forms, above, below)


def with_doubts(sentence: Sentence) -> str:
    """The arcs, with the doubtful ones marked, and the tags below the words."""
    sure = sentence.confidence.words if sentence.confidence else [1.0] * len(sentence)
    arcs = [
        (word, head or 0, relation, "doubtful" if probability < DOUBTFUL else "sure")
        for word, head, relation, probability in zip(
            count(1), sentence.heads, sentence.relations, sure
        )
    ]
    return _tree(sentence.forms, arcs, tags=sentence.tags)


def _tree(
    forms: Sequence[str], above: Sequence[Arc], below: Sequence[Arc] = (), tags: Sequence[str] = ()
) -> str:
    centres, x = [], 0.0
    for form, (_, _, relation, _) in zip(forms, above, strict=True):
        width = max(_width(form), 0.7 * _width(relation), 30) + GAP
        centres.append(x + width / 2)
        x += width
    base = 16 + LEVEL * max(_levels(above).values())
    height = base + 48 + LEVEL * max(_levels(below).values(), default=0)
    words = [
        f'<text class="word" x="{centre:.0f}" y="{base + 18}">{escape(form)}</text>'
        for centre, form in zip(centres, forms, strict=True)
    ]
    words += [
        f'<text class="tag" x="{centre:.0f}" y="{base + 34}">{escape(tag)}</text>'
        for centre, tag in zip(centres, tags, strict=False)
    ]
    parts = [*words, *_arcs(above, centres, base, 1), *_arcs(below, centres, base + 28, -1)]
    return f'<svg class="tree" role="img" width="{x:.0f}" height="{height}">{"".join(parts)}</svg>'
