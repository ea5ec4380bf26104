# Every use of what Snakemake does not document. Without one of these, a result or a job would be
# wrong, so a Snakemake that lacks it stops the run.

import os
import sys

from snakemake import __version__ as snakemake_version

try:
    IS_MODULE = workflow.modifier.base_snakefile is not None  # whose config is all in `config`
    CONFIG_FILES = [] if IS_MODULE else list(workflow.overwrite_configfiles)
    COMMAND_LINE_CONFIG = {} if IS_MODULE else dict(workflow.config_settings.config or {})
    with_prefix = workflow.modifier.path_modifier.replace_prefix  # a module's
    IS_MAIN_PROCESS = workflow.is_main_process  # and not a job on a cluster
    IS_DRY_RUN = workflow.output_settings.dryrun
    USES_CONDA = bool(workflow.deployment_settings.deployment_method)
    # What a profile sets, by rule.
    SET_RESOURCES = {
        name: {resource: str(value.raw) for resource, value in given.items()}
        for name, given in workflow.resource_settings.overwrite_resources.items()
    }
    GPU_RULES = {name for name, given in SET_RESOURCES.items() if given.get("gpu", "0") != "0"}
    HAS_SCHEDULER = workflow.resource_settings.nodes is not None  # as `jobs` in a profile says
    ASKS_FOR_CPU = workflow.resource_settings._parsed_resources.get("gpu").value == 0
    LOCAL_RULES = workflow._localrules  # filled as the rules are read
    workflow.group_settings.group_components, workflow.parent_groupids  # for the groups below
    workflow.config_settings.configfiles  # which `give_cluster_jobs` replaces
except AttributeError as error:
    sys.exit(f"error: treegraft cannot use Snakemake {snakemake_version} ({error}); install 9.27")


def give_cluster_jobs(config_file):
    """Each of them loads the Snakefile again, with the config files named here."""
    if not IS_MODULE:
        workflow.config_settings.configfiles = [config_file]


def drop_default_rate_limit():
    """Under a limit, Snakemake 9.27 looks at all waiting jobs once a second for each finished one.

    That soon takes a core from the jobs. Its default of 100 jobs a second is never reached anyway.
    """
    limit = getattr(workflow.scheduler, "job_rate_limiter", None)
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def size_of_group(group):
    """What the profile says. Snakemake tells that only once the Snakefile is loaded."""
    return workflow.group_settings.group_components.get(group, 1)


def part_of_group(group, part):
    """A name for some of a group's jobs. The group's size holds for it too."""
    workflow.parent_groupids[name := f"{group}-{part}"] = group
    return name


def has_jobs():
    """Whether a run or a dry run has worked out its jobs. `--dag` or `--summary` does not count."""
    return workflow.execution_settings is not None and workflow.dag is not None


def keys_to_run():
    jobs = workflow.dag.needrun_jobs(exclude_finished=False)
    return [job.wildcards.key for job in jobs if "key" in job.wildcards.keys()]


def rules_to_run():
    return {job.rule for job in workflow.dag.needrun_jobs(exclude_finished=False)}


def is_forced(rule, wildcards):
    """Whether `--forcerun`, `--force` or `--forceall` names a job.

    The graph's own list of forced files will not do, since it also has those of killed jobs.
    """
    settings = workflow.dag_settings
    named = {*settings.forcerun, *(settings.targets if settings.forcetargets else ())}
    if not named or settings.forceall or rule.name in named:
        return settings.forceall or rule.name in named
    (output,), _ = rule.expand_output(dict(wildcards))
    return os.path.abspath(output) in map(os.path.abspath, named)


def force(paths):
    """Have the jobs that make these files run, as if `--forcerun` had named them."""
    workflow.dag.forcefiles.update(paths)


def rule_named(name):
    """One of these rules, under whatever name a module has given it."""
    return getattr(rules, name).rule


def retry_preempted_jobs():
    """The Slurm plugin waits for ever for a pre-empted job, unless Slurm starts that again."""
    if plugin := sys.modules.get("snakemake_executor_plugin_slurm"):
        if not (query := getattr(plugin, "query_job_status", None)):
            sys.exit(
                "error: treegraft cannot use this snakemake-executor-plugin-slurm; install 2.8"
            )

        async def query_job_status(*arguments):
            states, seconds = await query(*arguments)
            ended = {job: "CANCELLED" for job in states or () if states[job] == "PREEMPTED"}
            return states and states | ended, seconds

        plugin.query_job_status = query_job_status
