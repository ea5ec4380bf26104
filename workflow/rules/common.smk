# The study, and the few functions that turn its plan into inputs and parameters.

import os
import sys

from treegraft.errors import exit_on_error
from treegraft.study.plan import Plan, needed_for

with exit_on_error():
    plan = Plan(config)

if workflow.is_main_process and (notice := plan.download_notice()):
    print(notice, file=sys.stderr)

ENVIRONMENT = Path(workflow.basedir, "envs/treegraft.yaml").as_posix()

# Jobs use the Python that runs Snakemake, whether or not its environment is activated.
os.environ.update(PATH=os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()]))


wildcard_constraints:
    key="[0-9a-f]+",
    system="[^/]+",
    pair="[^/]+",
    repeat="[1-9][0-9]*",
    round="[1-9][0-9]*",


def stored(rule_name, file):
    return (plan.store.root / rule_name / "{key}" / file).as_posix()


def results_of(refs):
    """A marker's content never changes, so Snakemake's checksums let it be touched freely.

    Not ancient(): when a parent is redone after a kill, Snakemake 9.27 silently skips the jobs
    that take it as an ancient input, even if their outputs are missing.
    """
    return [plan.store.marker(ref).as_posix() for ref in refs]


def wait_for_decision(ref):
    checkpoints.decide_round.get(key=Path(ref).name)


def parents(rule_name):
    """The inputs of a keyed rule: whatever its job's recipe refers to."""
    return lambda wildcards: results_of(
        needed_for(plan.store, f"{rule_name}/{wildcards.key}", wait_for_decision)
    )


def label(wildcards, output):
    """A job's name for people. Snakemake does not track a parameter that takes `output`."""
    return plan.store.label("/".join(Path(output[0]).parts[-3:-1]))


def experiment_of(wildcards):
    with exit_on_error():
        return plan.experiment(wildcards.system, wildcards.pair, int(wildcards.get("repeat", 1)))


def round_of(wildcards):
    with exit_on_error():
        return plan.round(experiment_of(wildcards), int(wildcards.round))
