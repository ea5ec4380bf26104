# Tables.


rule list_scores:
    """A row for each experiment, repeat, round and test set."""
    input:
        lambda wildcards: results_of(launch.plan.outcomes.values()),
        # So that a dry run shows even the downloads that lie behind a checkpoint.
        lambda wildcards: results_of(launch.plan.downloads()),
    output:
        with_copy("scores.tsv"),
    log:
        "results/logs/scores.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        request=lambda wildcards: launch.plan.describe(*launch.plan.outcomes),
    message:
        "Writing: {output[0]}"
    script:
        "../scripts/list_scores.py"


rule build_table1:
    """Monolingual and cross-lingual scores by language. It also asks for their parsers."""
    input:
        scores=rules.list_scores.output,
        parsers=lambda wildcards: launch.plan.parser_folders(),
    output:
        tables=with_copy("table1.tsv"),
        texts=with_copy("table1.txt"),
    log:
        "results/logs/table1.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        request=lambda wildcards: launch.plan.describe_table1(),
    message:
        "Writing: {output.tables[0]}"
    script:
        "../scripts/build_table1.py"


rule build_partial_table1:
    """Table 1 of the experiments that are finished. It starts no other job."""
    output:
        tables=with_copy("table1-partial.tsv"),
        texts=with_copy("table1-partial.txt"),
    log:
        "results/logs/table1-partial.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        request=lambda wildcards: launch.plan.describe_table1(partial=True),
    script:
        "../scripts/build_table1.py"
