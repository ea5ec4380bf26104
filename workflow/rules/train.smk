# Self-training: members, teachers, and the decision to go on.


# Fine-tune a transformer on the source, once. Its features are then frozen like any other's.
use rule prepare_treebank as tune_transformer with:
    input:
        parents("tune_transformer"),
    output:
        stored("tune_transformer", "done"),
    log:
        stored("tune_transformer", "log"),
    threads: 4  # since all that follows waits for it
    message:
        "Tuning: {params.label}"


# A frozen transformer's features, shared by all members, rounds and experiments.
use rule prepare_treebank as embed_corpus with:
    input:
        parents("embed_corpus"),
    output:
        stored("embed_corpus", "done"),
    log:
        stored("embed_corpus", "log"),
    message:
        "Computing features: {params.label}"


# One member of one round.
use rule prepare_treebank as train_member with:
    input:
        parents("train_member"),
    output:
        stored("train_member", "done"),
    log:
        stored("train_member", "log"),
    message:
        "Training: {params.label}"


# The teacher: a round's ensemble parses the target's text for the next round.
use rule prepare_treebank as label_text with:
    input:
        parents("label_text"),
    output:
        stored("label_text", "done"),
    log:
        stored("label_text", "log"),
    message:
        "Teaching: {params.label}"


checkpoint decide_round:
    """Apply the stopping rule. Later rounds join the graph only once it says to go on."""
    input:
        parents("decide_round"),
    output:
        stored("decide_round", "done"),
    log:
        stored("decide_round", "log"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        label=label,
    message:
        "Deciding: {params.label}"
    shell:
        "python -m treegraft.jobs {output:q} 0 2> {log:q}"


# Wait for each decision in turn, and record the round at which the experiment ended.
use rule prepare_treebank as finish_experiment with:
    input:
        parents("finish_experiment"),
    output:
        stored("finish_experiment", "done"),
    log:
        stored("finish_experiment", "log"),
    message:
        "Finishing: {params.label}"
