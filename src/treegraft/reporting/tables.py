"""Tables, laid out from the rows of `scores.tsv`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from treegraft.files import atomic

METRICS = ("uas", "las")
GAP = "unfinished"


def table1(
    rows: Sequence[Mapping[str, Any]],
    treebanks: Mapping[str, str],
    systems: Sequence[str],
    gaps: Iterable[tuple[str, str, str]] = (),
) -> pd.DataFrame:
    """A row for each language in `treebanks`, from each experiment's last round.

    A language's test sets count as one, repeats are averaged, and so are the cells above `AVG`.
    `gaps` are the system, source and target of unfinished runs. No mean is taken over a gap.
    """
    columns = ["system", "source", "target", "repeat", "words", *METRICS]
    final = pd.DataFrame([row for row in rows if row["final"]], columns=columns)
    final = final.assign(
        kind=list(map(_kind, final["source"], final["target"])),
        **{metric: final[metric] * final["words"] for metric in METRICS},
    )
    sums = final.groupby(["kind", "system", "target", "repeat"])[[*METRICS, "words"]].sum()
    means = sums.div(sums["words"], axis=0).groupby(["kind", "system", "target"]).mean()
    cells = pd.DataFrame(
        {
            f"{kind}_{system}_{metric}": [
                means[metric].get((kind, system, language)) for language in treebanks
            ]
            for kind in ("mono", "cross")
            for system in systems
            for metric in METRICS
        },
        index=list(treebanks),
        dtype=float,
    )
    cells.loc["AVG"] = cells.mean()
    table = cells.astype(object)
    for system, source, target in gaps:
        table.loc[[target, "AVG"], [f"{_kind(source, target)}_{system}_{m}" for m in METRICS]] = GAP
    table.insert(0, "treebank", [*treebanks.values(), None])
    return table.reset_index(names="language")


def _kind(source: str, target: str) -> str:
    return "mono" if source == target else "cross"


def write_tsv(table: pd.DataFrame, path: Path) -> None:
    with atomic(path) as partial:
        table.map(_as_text).to_csv(partial, sep="\t", index=False, lineterminator="\n")


def _as_text(cell: Any) -> str:
    """An apostrophe keeps a spreadsheet from running a name such as `=1+1`."""
    if isinstance(cell, str):
        return f"'{cell}" if cell.startswith(tuple("=+-@")) else cell
    return "NA" if pd.isna(cell) else f"{cell:.2f}" if isinstance(cell, float) else str(cell)


def table1_as_text(table: pd.DataFrame, systems: Sequence[str]) -> str:
    """Table 1 narrow enough for a terminal."""
    blocks = []
    for kind, title in (("mono", "Monolingual"), ("cross", "Cross-lingual")):
        block = table[["language", "treebank"]].fillna("")
        for system in systems:
            pairs = (
                table[[f"{kind}_{system}_{metric}" for metric in METRICS]].map(_as_text).to_numpy()
            )
            block[system] = [f"{uas}/{las}" if uas[0].isdigit() else uas for uas, las in pairs]
        block = block[(block[list(systems)] != "NA").any(axis=1)]
        if len(block):
            blocks.append(f"{title}, UAS/LAS\n{block.to_string(index=False)}")
    note = "Test sets, with gold words and UPOS. Punctuation counts, unless it is in unscored_tags."
    return "\n\n".join([*blocks, note])
