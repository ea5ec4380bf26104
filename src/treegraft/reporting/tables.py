"""Tables, laid out from the rows of `scores.tsv`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from treegraft.files import atomic

METRICS = ("uas", "las")


def table1(
    scores: pd.DataFrame, treebanks: Mapping[str, str], systems: Sequence[str]
) -> pd.DataFrame:
    """A row for each language in `treebanks`, from each experiment's last round.

    A language's test sets count as one, repeats are averaged, and so are the cells above `AVG`.
    """
    final = scores[scores["final"]]
    final = final.assign(
        kind=(final["source"] == final["target"]).map({True: "mono", False: "cross"}),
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
        dtype=float,
    )
    cells.loc[len(cells)] = cells.mean()
    names = pd.DataFrame({"language": [*treebanks, "AVG"], "treebank": [*treebanks.values(), None]})
    return pd.concat([names, cells], axis=1)


def write_tsv(table: pd.DataFrame, path: Path) -> None:
    """Numbers get two decimals, and gaps read `NA`."""
    with atomic(path) as partial:
        table.map(_as_text).to_csv(
            partial, sep="\t", index=False, na_rep="NA", float_format="%.2f", lineterminator="\n"
        )


def _as_text(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running a name such as `=1+1`."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@")) else cell


def table1_as_text(table: pd.DataFrame, systems: Sequence[str]) -> str:
    """Table 1 narrow enough for a terminal."""
    blocks = []
    for kind, title in (("mono", "Monolingual"), ("cross", "Cross-lingual")):
        block = table[["language", "treebank"]].fillna("")
        for system in systems:
            pairs = table[[f"{kind}_{system}_{metric}" for metric in METRICS]].to_numpy()
            block[system] = ["NA" if pd.isna(uas) else f"{uas:.2f}/{las:.2f}" for uas, las in pairs]
        block = block[(block[list(systems)] != "NA").any(axis=1)]
        if len(block):
            blocks.append(f"{title}, UAS/LAS\n{block.to_string(index=False)}")
    return "\n\n".join([*blocks, "Test sets, with gold words and UPOS; punctuation counted."])
