"""Whether an experiment goes on, and what its rounds scored."""

from dataclasses import asdict
from pathlib import Path

from treegraft.corpus.conllu import read_conllu
from treegraft.files import read_json, write_json
from treegraft.progress import report
from treegraft.reporting.scores import attachment_scores, union
from treegraft.study import recipes
from treegraft.study.recipes import CORPUS
from treegraft.study.store import Store
from treegraft.training.self_training import decide_on_change, decide_on_gain


def decide_round(recipe: recipes.DecideRound, store: Store, out: Path) -> None:
    rounds = recipe.previous, recipe.current
    if recipe.on == "source_dev":
        devs = (read_json(store.path(ref, "source_devs.json")) for ref in rounds)
        before, after = (union(scores.values())["las"] for scores in devs)
        decision = decide_on_gain(before, after, recipe.threshold)
    else:
        old, new = (read_conllu(store.path(ref, CORPUS)) for ref in rounds)
        decision = decide_on_change(attachment_scores(old, new).las, recipe.threshold)
    write_json(out / "decision.json", asdict(decision))
    report(f"{'stop' if decision.stop else 'go on'}: {decision.reason}")


def finish_experiment(recipe: recipes.FinishExperiment, store: Store, out: Path) -> None:
    def decision(ref: str) -> dict[str, str | bool]:
        return read_json(store.path(ref, "decision.json"))

    rounds = list(recipe.rounds_run(lambda ref: bool(decision(ref)["stop"])))
    reason = decision(rounds[-1].decision)["reason"] if rounds[-1].decision else "round limit"
    write_json(out / "outcome.json", {"rounds": len(rounds), "stopped": reason})
    report(f"stopped after round {len(rounds)}: {reason}")
