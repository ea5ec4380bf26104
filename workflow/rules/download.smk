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
