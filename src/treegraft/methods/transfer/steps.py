"""`treegraft transfer` from start to end."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from treegraft.alignment.trees import sentence_of
from treegraft.catalogue.hub import has_weights
from treegraft.corpus.glosses import glosses_in
from treegraft.corpus.sampling import sample
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.trees import has_arcs
from treegraft.jobs.downloads import download_notice
from treegraft.jobs.features import SUBWORDS
from treegraft.jobs.loading import assemble
from treegraft.jobs.projected import with_projection
from treegraft.jobs.rounds import Round, finished_rounds, round_scores
from treegraft.jobs.translations import ProjectTrees, WeighProjection
from treegraft.methods.data_root import DataRoot
from treegraft.methods.forecast import forecast, seconds_for
from treegraft.methods.transfer.card import card, outlook, scores
from treegraft.methods.transfer.inputs import MAX_LEARNT_WORDS, Inputs
from treegraft.methods.transfer.plan import FEWEST_TO_VALIDATE, Options, TransferPlan, plan_transfer
from treegraft.methods.transfer.trials import parse_held_out
from treegraft.methods.transfer.verdict import remember, verdict
from treegraft.migrations import open_store
from treegraft.model.card import CARD
from treegraft.model.familiarity import GLOSSED, expectation, familiarity, is_glossed
from treegraft.model.folder import coverage_of, data_held, export_pipeline
from treegraft.model.nn.transformer.pretrained import load_tokeniser
from treegraft.model.pipeline import Pipeline
from treegraft.store.runner import Runner
from treegraft.store.store import Store
from treegraft.support.errors import InputError
from treegraft.support.files import new_folder, write_lines
from treegraft.support.progress import report
from treegraft.training import fine_tuning

SHOWN, COUNTED = 5, 100  # sentences
# docs/translations.md has the scores behind this.
TRANSLATED = (
    "From a few thousand translated sentences alone, expect two to five words in ten to get the "
    "right head and label. Correcting 50 sentences helps most: see `treegraft suggest`."
)
STOPPED_SCORING = (
    "Stopped. The parser is finished, but not scored. To go on from here, run the same command "
    "with another --output."
)


def make_parser(
    inputs: Inputs, options: Options, cache: Path, output: Path | None, stop: Callable[[], bool]
) -> None:
    """Plan and run `transfer`, export the parser, and then score it.

    Without an `output`, only report the plan.
    """
    runner = Runner(store := open_store(cache / "store"), options.device, stop)
    _show_text(inputs)
    with store.in_use():
        plan = plan_transfer(inputs, options, DataRoot(store, cache))
    jobs = [*plan.jobs, *plan.trial_jobs()]
    downloads = download_notice(store, runner.unfinished(jobs))
    report("\n".join(["Yet to download:", *downloads] if downloads else ["Nothing to download."]))
    report(forecast(seconds_for(runner, jobs, _subword_factors(inputs, plan, store))))
    report(f"The work is kept in {cache}.")
    if output is None:
        store.discard_new_texts()
        return
    expected = _outlook(inputs, plan)
    if not inputs.annotated:
        report(expected)
    with store.in_use():
        runner.run(plan.jobs)
        about = _about(inputs, plan, store) | {"familiarity": expected}
        with new_folder(output) as folder:
            pipeline = finished_pipeline(inputs, plan, store)
            export_pipeline(pipeline, folder, about, card(about, plan.start))
        holds = list(data_held(pipeline))
        del pipeline
        if plan.trials:
            report(f"You can use {output} from now on. Scoring it on your trees remains.")
        remember(store, inputs.spelling.language or "", plan, inputs.annotated)
        about |= _scored(inputs, plan, runner)
    if (output / CARD).exists():  # the user may have moved the folder meanwhile
        write_lines(output / CARD, card(about, plan.start).lines(holds))
    report("\n".join([*scores(about), *outlook(about), f"The parser is in {output}."]))


def _scored(inputs: Inputs, plan: TransferPlan, runner: Runner) -> dict[str, Any]:
    """Run the trials, and return their scores and the comparison with the last parser."""
    store, device, language = runner.store, runner.device, inputs.spelling.language or ""
    load = partial(_pipeline_of, inputs, plan, store, device)
    replace(runner, farewell=STOPPED_SCORING).run(plan.trial_jobs())
    outcome = parse_held_out(plan.trials, load)
    found: dict[str, Any] = {"folds": len(plan.trials) if plan.cross_validates else 0}
    if plan.trials:
        found["estimate"] = outcome.scores()
    try:
        found["verdict"] = verdict(store, language, plan, inputs.annotated, outcome, load, device)
    except InputError as error:
        report(f"warning: the last parser cannot be compared with this one: {error}")
    return found


def finished_pipeline(inputs: Inputs, plan: TransferPlan, store: Store) -> Pipeline:
    """Assemble the pipeline to export, once the jobs have run."""
    last = finished_rounds(store, plan.experiment)[0][-1]
    return _pipeline_of(inputs, plan, store, None, last, plan.small)


def _pipeline_of(
    inputs: Inputs,
    plan: TransferPlan,
    store: Store,
    parse_on: str | None,
    round_: Round,
    small: str | None,
) -> Pipeline:
    """Assemble a round's parser with the user's glosses and grammar."""
    # A parser is far too sure of itself in a new language. These were chosen on dev sets.
    temperature = 2.0 if inputs.annotated else 3.0
    if plan.start:
        temperature = fine_tuning.TEMPERATURE
    components = inputs.components
    if plan.projection:
        components = with_projection(components, plan.projection, store, small)
    parts = {"spelling": inputs.spelling, "components": components}
    pipeline = assemble(
        round_.team, round_.reads, store, None, parse_on, temperature=temperature, **parts
    )
    return pipeline.with_glosses(inputs.glossary, inputs.morphemes)


def _subword_factors(inputs: Inputs, plan: TransferPlan, store: Store) -> Callable[[str], float]:
    """Return `_subword_factor` for the language that each job reads, by the job's ref."""
    if not plan.start:  # it mostly reads the sources
        return lambda ref: 1.0
    encoder, by_job = plan.system.transformer or "", {}
    own = _subword_factor(inputs.annotated or inputs.text, encoder)
    if inputs.translations and plan.projection:
        trees = store.recipe(store.recipe(plan.projection, WeighProjection).trees, ProjectTrees)
        other = [sentence_of(pair.english) for pair in inputs.translations.pairs[:COUNTED]]
        by_job[trees.parsed] = _subword_factor(other, encoder)
    return lambda ref: by_job.get(ref, own)


def _subword_factor(sentences: Sequence[Sentence], encoder: str) -> float:
    """Compare the subwords that `world` reads for a word of a text with the usual number."""
    drawn = sample(sentences, COUNTED, seed=0, key=Sentence.spaced_forms)
    forms = [form for sentence in drawn for form in sentence.forms]
    subwords = SUBWORDS * sum(len(s) for s in drawn if any(glosses_in(s)))  # a second reading
    if has_weights(encoder):
        subwords += sum(map(len, map(load_tokeniser(encoder).subwords, forms))) + 2 * len(drawn)
    else:
        subwords += SUBWORDS * len(forms)
    return subwords / (SUBWORDS * len(forms))


def _outlook(inputs: Inputs, plan: TransferPlan) -> str:
    tokeniser = load_tokeniser(plan.system.transformer or "")
    if inputs.translations:
        return TRANSLATED
    if plan.system.gloss_rank and is_glossed(inputs.text):
        return GLOSSED
    if plan.start and (pool := coverage_of(plan.start)):
        return expectation(inputs.spelling.language, pool, inputs.text, tokeniser)
    return str(familiarity(inputs.text, tokeniser))


def _show_text(inputs: Inputs) -> None:
    words = sum(map(len, inputs.text))
    heading = f"Read {len(inputs.text):,} different sentences, with {words:,} words. Some of them:"
    has_own = inputs.names["text"] or inputs.annotated
    report(heading if has_own else "Some sentences of the translations:")
    for sentence in sample(
        inputs.text, SHOWN, seed=0, key=lambda sentence: sentence.spaced_forms()
    ):
        shown = (form if form.isprintable() else repr(form)[1:-1] for form in sentence.forms)
        report("  " + " | ".join(shown))
    if inputs.too_long:
        report(f"Left out for having more than {MAX_LEARNT_WORDS} words: {inputs.too_long:,}.")
    report(
        "If these sentences or their words are split wrongly, press Ctrl-C and see --lines and "
        "--word-chars."
    )


def _about(inputs: Inputs, plan: TransferPlan, store: Store) -> dict[str, Any]:
    final = round_scores(store, finished_rounds(store, plan.experiment)[0][-1])
    return {
        "treegraft": version("treegraft"),
        "language": inputs.spelling.language,
        "start": plan.start and plan.start.name,
        "encoder": plan.system.transformer or "",
        "files": inputs.names,
        "licences": inputs.licences,
        "sentences": plan.sentences,
        "glosses": len(inputs.glossary) if plan.system.gloss_rank else 0,
        "pairs": len(inputs.translations.pairs) if inputs.translations else 0,
        "trees": len(inputs.annotated),
        "trees_with_arcs": sum(map(has_arcs, inputs.annotated)),
        "trees_needed": FEWEST_TO_VALIDATE,
        "settings": plan.settings,
        "source_dev": final["source_dev"],
    }
