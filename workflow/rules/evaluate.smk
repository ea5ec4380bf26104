# Scores, and the parsers that got them.


rule score_round:
    """Parse the source's dev sets and the target's test sets, unless this ensemble has already."""
    input:
        unpack(
            at_once(
                members=made_by("train_member", "weigh_projection"),
                trees=made_by("prepare_treebank"),
                features=made_by("embed_corpus"),
                vectors=made_by(*VECTORS),
                detector=made_by("train_detector"),
            )
        ),
    output:
        scores=stored("score_round"),
    log:
        stored("score_round", "log"),
    group:
        submission
    conda:
        ENVIRONMENT
    resources:
        **NEEDS,
        turn=1,
    params:
        label=label,
    message:
        "{params.label}"
    shell:
        JOB


parser_request = asked(lambda plan, wildcards: plan.describe_parser(experiment_of(plan, wildcards)))
outcome = asked(lambda plan, wildcards: results_of([plan.add(experiment_of(plan, wildcards))]))


rule export_parser:
    """The last ensemble of the first repeat, with the target's word vectors."""
    input:
        outcome=outcome,
        stamp=changes_of("parsers/{system}/{pair}", parser_request, outcome),
    output:
        directory("results/parsers/{system}/{pair}"),
    log:
        "results/logs/parsers/{system}/{pair}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        request=parser_request,
    message:
        "Exporting: {output}"
    shell:
        EXPORT


named_request = asked(lambda plan, wildcards: plan.describe_named_parser(wildcards.name))
named_segmenter = asked(lambda plan, w: results_of(filter(None, [plan.segmenter(w.name)])))


rule export_named_parser:
    """One of the study's `parsers`, in half precision and with a model card."""
    input:
        outcome=outcome,
        segmenter=named_segmenter,
        stamp=changes_of("parsers/{name}", named_request, outcome),
    output:
        directory("results/parsers/{name}"),
    log:
        "results/logs/parsers/{name}.log",
    wildcard_constraints:
        name="|".join(map(re.escape, launch.study.parsers)) or "(?!)",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        request=named_request,
    message:
        "Exporting: {output}"
    shell:
        EXPORT
