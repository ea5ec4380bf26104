"""Tables, laid out from the rows of `scores.tsv`."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from treegraft.files import atomic
from treegraft.reporting.scores import UNTAGGED

KINDS, METRICS = ("mono", "cross"), ("uas", "las")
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
    metrics = [*METRICS, *UNTAGGED]
    columns = ["system", "source", "target", "repeat", "words", *metrics]
    final = pd.DataFrame([row for row in rows if row["final"]], columns=columns)
    final = final.assign(
        kind=list(map(_kind, final["source"], final["target"])),
        **{metric: final[metric].astype(float) * final["words"] for metric in metrics},
    )
    runs = final.groupby(["kind", "system", "target", "repeat"])
    sums = runs[[*metrics, "words"]].sum(min_count=1)
    means = sums.div(sums["words"], axis=0).groupby(["kind", "system", "target"]).mean()
    tagging = set(final.dropna(subset=list(UNTAGGED))["system"])
    shown = [*product(KINDS, systems, METRICS)]
    shown += product(["cross"], filter(tagging.__contains__, systems), UNTAGGED)
    cells = pd.DataFrame(
        {
            f"{kind}_{system}_{metric}": [
                means[metric].get((kind, system, language)) for language in treebanks
            ]
            for kind, system, metric in shown
        },
        index=list(treebanks),
        dtype=float,
    )
    cells.loc["AVG"] = cells.mean()
    table = cells.astype(object)
    for system, source, target in gaps:
        names = [f"{_kind(source, target)}_{system}_{metric}" for metric in metrics]
        table.loc[[target, "AVG"], table.columns.intersection(names)] = GAP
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
    for title, kind, metrics in (
        ("Monolingual", "mono", METRICS),
        ("Cross-lingual", "cross", METRICS),
        ("Cross-lingual from words alone, without UPOS", "cross", UNTAGGED),
    ):
        block = table[["language", "treebank"]].fillna("")
        for system in systems:
            if (names := [f"{kind}_{system}_{metric}" for metric in metrics])[0] in table:
                pairs = table[names].map(_as_text).to_numpy()
                block[system] = [f"{uas}/{las}" if uas[0].isdigit() else uas for uas, las in pairs]
        block = block[(block.iloc[:, 2:] != "NA").any(axis=1)]
        if len(block):
            blocks.append(f"{title}, UAS/LAS\n{block.to_string(index=False)}")
    note = "Test sets, with gold words and UPOS. Punctuation counts, unless it is in unscored_tags."
    return "\n\n".join([*blocks, note])
