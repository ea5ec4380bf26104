# treegraft: a Universal Dependencies parser from one source treebank and raw text.
# docs/architecture.md explains how a study becomes jobs.

from snakemake.utils import min_version

min_version("9.27")

# Snakemake merges config files key by key, so the sample must stay out of any other study.
if "languages" not in config:

    configfile: Path(workflow.basedir, "config/config.yaml")


include: "workflow/rules/common.smk"
include: "workflow/rules/download.smk"
include: "workflow/rules/text.smk"
include: "workflow/rules/vectors.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        "results/tables/table1.tsv",
        "results/tables/scores.tsv",


rule downloads:
    """Fetch everything, transformers included, so that later jobs need no network."""
    input:
        results_of(plan.downloads()),


rule data:
    """Prepare everything short of training a parser."""
    input:
        results_of(plan.data()),


onsuccess:
    for line in filter(None, [*plan.shortages(), plan.study.notice]):
        logger.warning(line)
