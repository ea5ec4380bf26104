# Tables.


rule list_scores:
    """A row for each experiment, repeat, round and test set."""
    input:
        results_of(plan.outcomes.values()),
        results_of(plan.downloads()),  # so that a dry run shows those behind a checkpoint too
    output:
        "results/tables/scores.tsv",
    log:
        "results/logs/scores.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        request=plan.describe(*plan.outcomes),
    message:
        "Writing: {output}"
    script:
        "../scripts/list_scores.py"


rule build_table1:
    """Monolingual and cross-lingual scores by language. It also asks for their parsers."""
    input:
        scores=rules.list_scores.output,
        parsers=plan.parser_folders(),
    output:
        table="results/tables/table1.tsv",
        text="results/tables/table1.txt",
    log:
        "results/logs/table1.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        request=plan.describe_table1(),
    message:
        "Writing: {output.table}"
    script:
        "../scripts/build_table1.py"
