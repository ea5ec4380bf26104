# Downloads: one job a file. They run where Snakemake runs, since compute nodes may have no network.
# Any other rule may read a local file in place of one; the store keys that by its content.

for kind in (
    "treebank",
    "wikipedia",
    "tagger",
    "vectors",
    "matrix",
    "parallel",
    "aligner",
    "transformer",
):

    rule:
        name:
            f"download_{kind}"
        output:
            stored(f"download_{kind}"),
        log:
            stored(f"download_{kind}", "log"),
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            gpu=0,
        params:
            label=label,
        message:
            "{params.label}"
        shell:
            JOB


rule check_downloads:
    """Ask every host for every file that the study has yet to download. It fetches no content."""
    log:
        "results/logs/check_downloads.log",
    retries: 0
    localrule: True
    conda:
        ENVIRONMENT
    params:
        store=launch.store.root.as_posix(),
        refs=asked(lambda plan, _: plan.whole().downloads()),
    message:
        "Asking the hosts for the study's downloads"
    script:
        "../scripts/check_downloads.py"
