# The study, and the few functions that turn its plan into inputs and parameters.

import os
import re
import sys
from functools import cache

from treegraft.jobs.sharing import Submissions
from treegraft.store.recipe import Recipe, parents
from treegraft.study.launch import Launch
from treegraft.study.prerequisites import write_conda_environment
from treegraft.study.reports import universal as second_paper
from treegraft.study.reports.plan import ReportPlan
from treegraft.study.reports.stamps import stamp_name, update_stamp
from treegraft.support.errors import exit_on_error
from treegraft.support.files import at_home
from treegraft.support.memory import collect_rarely

RUN_MODULE = "python -m treegraft.support.forks"  # `python -m`, in a fork where there is a server
# What every job in the store runs. Its class in `treegraft.jobs` has the name of its rule.
JOB = f"{RUN_MODULE} treegraft.jobs {{output:q}} {{resources.gpu}} 2> {{log:q}}"
EXPORT = (
    f"{RUN_MODULE} treegraft.study.reports.export {{params.request:q}} {{output:q}} 2> {{log:q}}"
)
ENVIRONMENT = "../../envs/treegraft.yaml"
SHOWS_REQUESTS = IS_DRY_RUN and (HAS_SCHEDULER or bool(GPU_RULES))
# Groups of rules that make the same kind of thing.
TEXTS = "select_text", "tag_text", "tokenise_text"
VECTORS = "read_vectors", "train_vectors", "project_vectors", "map_vectors"
ALIGNMENTS = "align_words", "import_alignments"
# The rules whose jobs can share a submission, and the group's name in a profile.
SMALL_RULES, SMALL = ("embed_corpus", "label_text", "score_round"), "small"
SMALL_MINUTES = 30
LONGEST_MINUTES = 24 * 60  # of a submission

collect_rarely()
with exit_on_error():
    launch = Launch(config, CONFIG_FILES, COMMAND_LINE_CONFIG, with_prefix)
    plan = cache(lambda: ReportPlan(launch))  # a job on a cluster never needs it
    if USES_CONDA:
        ENVIRONMENT = write_conda_environment(launch.store).as_posix()
    if IS_MAIN_PROCESS:
        print(plan().heading(), *plan().warnings(), sep="\n", file=sys.stderr)
        give_cluster_jobs(launch.freeze())
        retry_preempted_jobs()

# Jobs use the Python that runs Snakemake, whether or not its environment is activated.
os.environ.update(PATH=os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()]))
if ASKS_FOR_CPU or not IS_MAIN_PROCESS:
    os.environ.update(TREEGRAFT_ONLY_GIVEN_GPUS="1")


wildcard_constraints:
    key="[0-9a-f]+",
    job="[^/]+",
    language="[^/]+",
    system="[^/]+",
    pair="[^/]+",
    repeat="[1-9][0-9]*",
    round="[1-9][0-9]*",
    member="[1-9][0-9]*",


STORE = at_home(launch.study.store).as_posix()  # without a module's prefix, like all paths here
MENDED = set()  # the jobs whose markers have been made to agree with their results
FORCED = set()  # the members that a forced folder stands for


def stored(rule_name, ending="done"):
    """A file of a job in the store. `done` stands for the result, which is in the folder `out`."""
    return f"{STORE}/{rule_name}/{{key}}/{{job}}.{ending}"


def results_of(refs):
    """A marker's content never changes, so Snakemake's checksums let it be touched freely.

    Not ancient(): when a parent is redone after a kill, Snakemake 9.27 silently skips the jobs
    that take it as an ancient input, even if their outputs are missing.
    """
    return list(map(marker_of, refs))


def recipe_of(key):
    return launch.store.recipe(launch.store.find(key), Recipe)


def wildcards_of(ref):
    _, key = ref.split("/")
    return {"key": key, "job": launch.store.name(ref)}


def wait_for_decision(ref):
    checkpoints.decide_round.get(**wildcards_of(ref))


@cache
def marker_of(ref):
    store = launch.store
    if IS_MAIN_PROCESS and len(MENDED) < len(store.planned):
        with exit_on_error():
            store.mend([new for new in store.planned if new not in MENDED], check=not IS_DRY_RUN)
        MENDED.update(store.planned)
    return f"{STORE}/{ref}/{store.marker(ref).name}"


@cache
def is_renewed(ref):
    """Whether the command line forces a job in the store, or one that it was made from."""
    if ref in FORCED or is_forced(rule_named(ref.partition("/")[0]), wildcards_of(ref)):
        return True
    return any(map(is_renewed, parents(launch.store.recipe(ref, Recipe))))


def force_members(refs):
    FORCED.update(refs)
    is_renewed.cache_clear()
    force(map(with_prefix, results_of(refs)))


@cache
def needed_by(key):
    return recipe_of(key).needs(launch.store, wait_for_decision)


def made_by(*rule_names):
    """An input: the results of these rules that the job's recipe refers to."""
    starts = tuple(f"{name}/" for name in rule_names)
    return lambda wildcards: results_of(r for r in needed_by(wildcards.key) if r.startswith(starts))


def at_once(**inputs):
    """Inputs to unpack. In a rule with thousands of jobs, one function plans faster than several."""
    return lambda wildcards: {name: find(wildcards) for name, find in inputs.items()}


def label(wildcards, output, threads, resources):
    """What a job does, for people. Snakemake does not track a parameter that takes `output`."""
    ref = launch.store.find(wildcards.key)
    is_kept = IS_MAIN_PROCESS and launch.store.has(ref) and not is_renewed(ref)
    activity = "Keeping the result" if is_kept else recipe_of(wildcards.key).activity
    text = f"{activity}: {launch.store.label(ref)}"
    if SHOWS_REQUESTS and rule_named(ref.partition("/")[0]).name not in LOCAL_RULES:
        amounts = (f"{name}={resources.get(name)}" for name in ("mem_mb", "runtime", "gpu"))
        text += f" [threads={threads}, {', '.join(amounts)}]"
    return text


def member_threads(wildcards):
    """Most members are too small to gain from a second core."""
    return 8 if recipe_of(wildcards.key).settings.fine_tune else 1


def kind_of_small(ref):
    """Jobs can share a submission only if the profile asks the same for them."""
    rule_name = ref.partition("/")[0]
    if rule_name in SMALL_RULES:
        cost = launch.store.recipe(ref, Recipe).cost(launch.store)
        if cost.runtime(rule_name in GPU_RULES) <= SMALL_MINUTES:
            return tuple(sorted(SET_RESOURCES.get(rule_name, {}).items()))


submissions = Submissions(launch.store, kind_of_small)


@cache
def has_checkpoints():
    return any(ref.startswith("decide_round") for ref in plan().store.planned)


def submission(wildcards):
    """A job's group. After a checkpoint, Snakemake would group the running jobs anew."""
    if size_of_group(SMALL) == 1 or not IS_MAIN_PROCESS or has_checkpoints():
        return None
    number = submissions.shared_by(launch.store.find(wildcards.key))
    return number and part_of_group(SMALL, number)


def estimate(resource):
    """Memory or time for a job in the store. Each retry gets that much again, up to a day."""

    def amount(wildcards, attempt, rulename):
        cost = recipe_of(wildcards.key).cost(launch.store)
        wanted = attempt * getattr(cost, resource)(rulename in GPU_RULES)
        if resource != "runtime":
            return wanted
        is_shared = rulename in SMALL_RULES and submission(wildcards)
        return min(wanted, LONGEST_MINUTES // (size_of_group(SMALL) if is_shared else 1))

    return amount


AMOUNTS = {"mem_mb": estimate("memory"), "runtime": estimate("runtime")}
NEEDS = {"gpu": 0} | (AMOUNTS if SHOWS_REQUESTS or not IS_DRY_RUN else {})


def with_copy(*names, kind="tables"):
    """The paths of tables or figures, and those under which each study keeps its own."""
    folders = "results", f"results/studies/{launch.study.name}"
    return [f"{folder}/{kind}/{name}" for folder in folders for name in names]


def forms_of(name):
    if name in launch.study.figures:
        return with_copy(f"{name}.pdf", f"{name}.png", f"{name}.tsv", kind="figures")
    return with_copy(f"{name}.md", f"{name}.tex", *([] if name == "table1" else [f"{name}.tsv"]))


def asked(question):
    """An input or a parameter that the plan may refuse, with a message and no traceback."""

    def answer(wildcards):
        with exit_on_error():
            return question(plan(), wildcards)

    return answer


def changes_of(name, request, results=lambda wildcards: ()):
    """An input that is renewed when an output's request changes, or one of its results is lost."""

    def stamp(wildcards):
        file = stamp_name(name.format(**wildcards))
        found = (os.path.exists(with_prefix(marker)) for marker in results(wildcards))
        update_stamp(launch.results / file, request(wildcards), lacks_results=not all(found))
        return f"results/{file}"

    return stamp


def reported(paths):
    """Outputs, of which Snakemake's `--report` is to hold the TSV and PNG files."""

    def flagged(path):
        if re.fullmatch(r"results/(tables|figures)/.*\.(tsv|png)", path):
            return report(path, category=Path(path).parent.name.title())
        return path

    return list(map(flagged, paths))


def jobs_for(entries):
    return results_of(
        ref for entry in entries for ref in (entry.ref, entry.also, entry.tagger) if ref
    )


@cache
def experiment_named(*name):
    return plan().experiment(*name)


def experiment_of(plan, wildcards):
    if "name" in wildcards.keys():
        return plan.parsers[wildcards.name]
    return experiment_named(wildcards.system, wildcards.pair, int(wildcards.get("repeat", 1)))
