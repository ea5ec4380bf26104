"""Whether a new parser is better than the last that this cache made for its language."""

import hashlib
from collections.abc import Collection, Sequence

from treegraft.corpus.sentence import Sentence
from treegraft.corpus.text import fingerprint
from treegraft.corpus.trees import has_arcs
from treegraft.evaluation.scores import total
from treegraft.evaluation.significance import Stratum, paired_bootstrap
from treegraft.jobs.rounds import finished_rounds
from treegraft.methods.transfer.plan import TransferPlan
from treegraft.methods.transfer.trials import Loader, Outcome, tallies
from treegraft.model.folder import load_pipeline
from treegraft.store.runner import Runner
from treegraft.store.store import Store
from treegraft.support.errors import InputError

FEWEST = 5  # new trees, to judge by
MOST_WORDS = 1000


def _key(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _mark(tree: Sentence) -> str:
    return _key(fingerprint(tree.spaced_forms()))


def remember(store: Store, language: str, plan: TransferPlan, trees: Sequence[Sentence]) -> None:
    """Record a parser and its training trees for `verdict`. The last two of a language are kept."""
    made: dict[str, object] = {"experiment": plan.experiment, "trees": sorted(map(_mark, trees))}
    made |= {"projection": plan.projection, "small": plan.small} if plan.projection else {}

    def added(earlier: list[object] | None) -> list[object]:
        return [*(each for each in earlier or () if each != made), made][-2:]

    store.update_note(f"parsers/{_key(language)}", added)


def verdict(
    store: Store,
    language: str,
    plan: TransferPlan,
    trees: Sequence[Sentence],
    outcome: Outcome,
    load: Loader,
    device: str,
) -> str | None:
    """Return a message comparing the new parser with the last one, or else with `world`.

    Both are scored on trees that they did not learn from: the new one by its folds, whose
    `outcome` is given. The result is None if there are too few new trees, or nothing to compare
    with.
    """
    earlier = store.note(f"parsers/{_key(language)}") or []
    usable = [e for e in earlier if e["experiment"] != plan.experiment and _is_whole(store, e)]
    # The last parser is put together with this one's translations, so it must have had the same.
    usable = [e for e in usable[-1:] if e.get("projection") == plan.projection]
    known = set(usable[-1]["trees"]) if usable else set()
    new = _new_among(outcome.gold, known) if plan.cross_validates else []
    if not (is_compared := len(new) >= FEWEST):
        new = _new_among(trees, known)
    if len(new) < FEWEST:
        return None
    if usable:
        rounds, _ = finished_rounds(store, usable[-1]["experiment"])
        name, last = "the last parser", load(rounds[-1], usable[-1].get("small"))
    elif plan.cross_validates and plan.start:
        name, last = "`world`", load_pipeline(plan.start, device)
    else:
        return None
    theirs = tallies(new, list(last.annotate(tree.words_only() for tree in new)))
    before = f"On {len(new):,} trees that were new to it, {name} got {total(theirs).las:.1f} LAS."
    if not is_compared:
        return f"{before} To learn whether this one is better, add --cross-validate."
    by_tree = dict(zip(map(id, outcome.gold), outcome.tallies(), strict=True))
    ours = [by_tree[id(tree)] for tree in new]
    gain = paired_bootstrap(Stratum(ours, theirs))["las"]
    judgement = "too close to tell which is better"
    if gain["low"] > 0 or gain["high"] < 0:
        judgement = "it is better" if gain["low"] > 0 else "it is worse"
    return f"{before} This one gets {total(ours).las:.1f} by cross-validation: {judgement}."


def _new_among(trees: Sequence[Sentence], known: Collection[str]) -> list[Sentence]:
    """Return the first trees with arcs whose marks are not `known`, up to `MOST_WORDS`."""
    new, words = [], 0
    for tree in trees:
        if _mark(tree) not in known and has_arcs(tree) and words < MOST_WORDS:
            new.append(tree)
            words += len(tree)
    return new


def _is_whole(store: Store, made: dict[str, str]) -> bool:
    """Whether an earlier experiment's results all remain; the cache may have been cleaned since."""
    try:
        return not Runner(store).missing(filter(None, [made["experiment"], made.get("small")]))
    except (InputError, KeyError):
        return False
