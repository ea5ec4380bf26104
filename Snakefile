# treegraft: a Universal Dependencies parser from one source treebank and raw text.
# docs/architecture.md explains how a study becomes jobs.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/internals.smk"
include: "workflow/rules/common.smk"
include: "workflow/rules/download.smk"
include: "workflow/rules/text.smk"
include: "workflow/rules/vectors.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/translations.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/folder_inputs.smk"
include: "workflow/rules/folders.smk"
include: "workflow/rules/table1.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/universal.smk"
include: "workflow/rules/launch.smk"


rule all:
    default_target: True
    input:
        branch(lambda wildcards: "table1" in plan().layouts, then="results/tables/table1.tsv"),
        branch(launch.study.universal is not None, then=rules.universal.input),
        expand("results/parsers/{name}", name=launch.study.parsers),
        branch(lambda wildcards: bool(plan().table_names()), then=rules.report.output),


rule downloads:
    """Fetch everything, transformers included, so that later jobs need no network."""
    input:
        lambda wildcards: results_of(plan().whole().downloads()),


rule data:
    """Prepare everything short of training a parser."""
    input:
        lambda wildcards: results_of(plan().whole().data()),


onstart:
    start_run()


onsuccess:
    for line in filter(
        None, [*plan().shortages(), launch.study.caption, launch.study.afterword]
    ):
        logger.warning(line)
