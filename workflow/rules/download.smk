# Downloads: one job a file. They run where Snakemake runs, since compute nodes may have no network.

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
            stored(f"download_{kind}", "done"),
        log:
            stored(f"download_{kind}", "log"),
        localrule: True
        conda:
            ENVIRONMENT
        params:
            label=label,
        message:
            "Downloading: {params.label}"
        shell:
            "python -m treegraft.jobs {output:q} 0 2> {log:q}"
