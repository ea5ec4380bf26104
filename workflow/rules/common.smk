# The study, and the few functions that turn its plan into inputs and parameters.

import os
import sys

from treegraft.collector import collect_rarely
from treegraft.errors import exit_on_error
from treegraft.study.launch import Launch
from treegraft.study.plan import needed_for
from treegraft.study.resources import Needs, needs

STAMP = "results/studies/.config"

collect_rarely()
with exit_on_error():
    launch = Launch(config, workflow.overwrite_configfiles)
    if workflow.is_main_process:
        launch.plan.foresee(sys.argv[1:])  # Snakemake tells its targets only later
        if notice := launch.plan.download_notice():
            print(notice, file=sys.stderr)
        # Each cluster job loads this Snakefile again, with the config files named here.
        workflow.config_settings.configfiles = [launch.freeze()]
        launch.stamp(Path(STAMP))

# The rules to which a profile gives a GPU.
GPU_RULES = {
    name
    for name, given in workflow.resource_settings.overwrite_resources.items()
    if "gpu" in given and str(given["gpu"].raw) != "0"
}
UNIVERSAL_TABLES = (
    "universal",
    "universal_epochs",
    "universal_dropout",
    "universal_data",
    "language_detection",
    "transition_systems",
)
UNIVERSAL_FIGURES = {
    "universal_scores": ["universal", "universal_epochs"],
    "universal_dropout": ["universal_dropout"],
}
ENVIRONMENT = Path(workflow.basedir, "envs/treegraft.yaml").as_posix()

# Jobs use the Python that runs Snakemake, whether or not its environment is activated.
os.environ.update(PATH=os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()]))


wildcard_constraints:
    key="[0-9a-f]+",
    system="[^/]+",
    pair="[^/]+",
    repeat="[1-9][0-9]*",
    round="[1-9][0-9]*",


def drop_default_rate_limit():
    """Under a limit, Snakemake 9.27 looks at all waiting jobs once a second for each finished one.

    That soon takes a whole core. Its default of 100 jobs a second is never reached anyway.
    """
    limit = workflow.scheduler.job_rate_limiter
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def stored(rule_name, file):
    return (launch.store.root / rule_name / "{key}" / file).as_posix()


def results_of(refs):
    """A marker's content never changes, so Snakemake's checksums let it be touched freely.

    Not ancient(): when a parent is redone after a kill, Snakemake 9.27 silently skips the jobs
    that take it as an ancient input, even if their outputs are missing.
    """
    return [launch.store.marker(ref).as_posix() for ref in refs]


def wait_for_decision(ref):
    checkpoints.decide_round.get(key=Path(ref).name)


def parents(rule_name):
    """The inputs of a keyed rule: whatever its job's recipe refers to."""
    return lambda wildcards: results_of(
        needed_for(launch.store, f"{rule_name}/{wildcards.key}", wait_for_decision)
    )


def label(wildcards, output):
    """A job's name for people. Snakemake does not track a parameter that takes `output`."""
    return launch.store.label("/".join(Path(output[0]).parts[-3:-1]))


def estimate(resource):
    """Memory or time for a keyed job. Each retry gets that much again."""
    if workflow.output_settings.dryrun:
        return getattr(Needs(), resource)  # it would compute thousands of these, and show none

    def amount(wildcards, attempt, rulename):
        ref, gpu = f"{rulename}/{wildcards.key}", rulename in GPU_RULES
        return attempt * getattr(needs(launch.store, ref, gpu), resource)

    return amount


def with_copy(*names, kind="tables"):
    """The paths of tables or figures, and those under which each study keeps its own."""
    folders = "results", f"results/studies/{launch.study.name}"
    return [f"{folder}/{kind}/{name}" for folder in folders for name in names]


def forms_of(name):
    if name in launch.study.figures:
        return with_copy(f"{name}.pdf", f"{name}.png", f"{name}.tsv", kind="figures")
    return with_copy(f"{name}.md", f"{name}.tex", *([] if name == "table1" else [f"{name}.tsv"]))


def exhibits():
    """The names of all that the study has."""
    first = ["table1", "table2"] if launch.plan.has_table1 else []
    return [*first, *launch.study.layouts, *(UNIVERSAL_TABLES if launch.study.universal else ())]


def asked(question):
    """An input or a parameter that the plan may refuse, with a message and no traceback."""

    def answer(wildcards):
        with exit_on_error():
            return question(launch.plan)

    return answer


def behind(entries):
    return results_of(ref for entry in entries for ref in (entry.ref, entry.also) if ref)


def experiment_of(wildcards):
    with exit_on_error():
        return launch.plan.experiment(
            wildcards.system, wildcards.pair, int(wildcards.get("repeat", 1))
        )


def round_of(wildcards):
    with exit_on_error():
        return launch.plan.round(experiment_of(wildcards), int(wildcards.round))
