# Table 1, and every score behind it.


rule list_scores:
    """A row for each experiment, repeat, round and test set."""
    input:
        asked(lambda plan: behind(plan.table1().values())),
        # So that a dry run shows even the downloads that lie behind a checkpoint.
        lambda wildcards: results_of(launch.plan.table1_downloads),
        STAMP,
    output:
        with_copy("scores.tsv"),
    log:
        "results/logs/scores.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        request=asked(lambda plan: plan.describe(*plan.table1().values())),
    message:
        "Writing: {output[0]}"
    script:
        "../scripts/list_scores.py"


rule build_table1:
    """Monolingual and cross-lingual scores by language. It also asks for their parsers."""
    input:
        scores=rules.list_scores.output,
        parsers=asked(lambda plan: plan.parser_folders()),
    output:
        tables=with_copy("table1.tsv"),
        texts=with_copy("table1.txt"),
    log:
        "results/logs/table1.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        request=asked(lambda plan: plan.describe_table1()),
    message:
        "Writing: {output.tables[0]}"
    script:
        "../scripts/build_table1.py"


rule build_partial_table1:
    """Table 1 of the experiments that are finished. It starts no other job."""
    input:
        STAMP,
    output:
        tables=with_copy("table1-partial.tsv"),
        texts=with_copy("table1-partial.txt"),
    log:
        "results/logs/table1-partial.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        request=asked(lambda plan: plan.describe_table1(partial=True)),
    script:
        "../scripts/build_table1.py"
