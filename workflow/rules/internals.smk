# Every use of what Snakemake does not document. Each either stops the run with a message, or is
# only a saving that can be gone without.

import sys
from contextlib import suppress

from snakemake import __version__ as snakemake_version

try:
    CONFIG_FILES = list(workflow.overwrite_configfiles)
    IS_MAIN_PROCESS = workflow.is_main_process  # and not a job on a cluster
    IS_DRY_RUN = workflow.output_settings.dryrun
    # The rules to which a profile gives a GPU.
    GPU_RULES = {
        name
        for name, given in workflow.resource_settings.overwrite_resources.items()
        if "gpu" in given and str(given["gpu"].raw) != "0"
    }
    workflow.config_settings.configfiles  # which the next function replaces
except AttributeError as error:
    sys.exit(f"error: treegraft cannot use Snakemake {snakemake_version} ({error}); install 9.27")


def give_cluster_jobs(config_file):
    """Each of them loads the Snakefile again, with the config files named here."""
    workflow.config_settings.configfiles = [config_file]


def drop_default_rate_limit():
    """Under a limit, Snakemake 9.27 looks at all waiting jobs once a second for each finished one.

    That soon takes a whole core. Its default of 100 jobs a second is never reached anyway.
    """
    with suppress(AttributeError):
        limit = workflow.scheduler.job_rate_limiter
        if limit and (limit.max_jobs, limit.timespan) == (100, 1):
            workflow.scheduler.job_rate_limiter = None
