# The second paper: the language detector, tables and figures. Its parsers are ordinary members.


rule train_detector:
    """The character CNN that tells a universal parser each sentence's language."""
    input:
        trees=made_by("prepare_treebank"),
    output:
        detector=stored("train_detector"),
    log:
        stored("train_detector", "log"),
    conda:
        ENVIRONMENT
    resources:
        **NEEDS,
    params:
        label=label,
    message:
        "{params.label}"
    shell:
        JOB


rule score_detector:
    """Its confusion matrices on the dev and test sets."""
    input:
        detector=made_by("train_detector"),
        trees=made_by("prepare_treebank"),
    output:
        confusion=stored("score_detector"),
    log:
        stored("score_detector", "log"),
    conda:
        ENVIRONMENT
    resources:
        **NEEDS,
    params:
        label=label,
    message:
        "{params.label}"
    shell:
        JOB


for figure, tables in second_paper.FIGURES.items():

    rule:
        name:
            f"draw_{figure}"
        input:
            expand("results/tables/{table}.tsv", table=tables),
        output:
            reported(with_copy(f"{figure}.pdf", f"{figure}.png", kind="figures")),
        log:
            f"results/logs/{figure}_figure.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            notice=lambda wildcards: launch.study.caption,
        message:
            "Drawing: {output[0]}"
        script:
            "../scripts/draw_universal_figure.py"


rule universal:
    """All the second paper's tables, figures and universal parsers."""
    input:
        expand("results/tables/{table}.tsv", table=second_paper.TABLES),
        expand("results/figures/{figure}.pdf", figure=second_paper.FIGURES),
        lambda wildcards: plan().universal_folders(),
