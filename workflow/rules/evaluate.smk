# Scores, and the parsers that got them.


# Parse the source's dev set and the target's test sets with a round's ensemble.
use rule prepare_treebank as score_round with:
    input:
        parents("score_round"),
    output:
        stored("score_round", "done"),
    log:
        stored("score_round", "log"),
    message:
        "Scoring: {params.label}"


rule show_round:
    """One round's scores under a readable name. As a target, it stops the work at that round."""
    input:
        lambda wildcards: results_of([round_of(wildcards).scores]),
    output:
        "results/runs/{system}/{pair}/repeat-{repeat}/round-{round}/scores.json",
    log:
        "results/logs/runs/{system}/{pair}/repeat-{repeat}/round-{round}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        request=lambda wildcards: launch.plan.describe(
            launch.plan.entry(experiment_of(wildcards)), round=wildcards.round
        ),
    script:
        "../scripts/show_round.py"


rule export_parser:
    """The last ensemble of the first repeat, with the target's word vectors."""
    input:
        lambda wildcards: results_of([launch.plan.outcomes[experiment_of(wildcards)]]),
    output:
        directory("results/parsers/{system}/{pair}"),
    log:
        "results/logs/parsers/{system}/{pair}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        request=lambda wildcards: launch.plan.describe(launch.plan.entry(experiment_of(wildcards))),
    message:
        "Exporting: {output}"
    script:
        "../scripts/export_parser.py"
