# The second paper: the language detector, tables and figures. Its parsers are ordinary members.


use rule prepare_treebank as train_detector with:
    input:
        parents("train_detector"),
    output:
        stored("train_detector", "done"),
    log:
        stored("train_detector", "log"),
    message:
        "Training a detector: {params.label}"


use rule prepare_treebank as score_detector with:
    input:
        parents("score_detector"),
    output:
        stored("score_detector", "done"),
    log:
        stored("score_detector", "log"),
    message:
        "Scoring a detector: {params.label}"


for figure, tables in UNIVERSAL_FIGURES.items():

    rule:
        name:
            f"draw_{figure}"
        input:
            expand("results/tables/{table}.tsv", table=tables),
        output:
            with_copy(f"{figure}.pdf", f"{figure}.png", kind="figures"),
        log:
            f"results/logs/{figure}_figure.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            notice=lambda wildcards: launch.study.notice,
        message:
            "Drawing: {output[0]}"
        script:
            "../scripts/draw_universal_figure.py"


rule universal:
    """All the second paper's tables, figures and universal parsers."""
    input:
        expand("results/tables/{table}.tsv", table=UNIVERSAL_TABLES),
        expand("results/figures/{figure}.pdf", figure=UNIVERSAL_FIGURES),
        lambda wildcards: launch.plan.universal_folders(),
