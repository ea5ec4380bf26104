# Self-training: members, teachers, and the decision to go on.


rule tune_transformer:
    """Fine-tune a transformer on the source, once. Its features are then frozen like any other's."""
    input:
        trees=made_by("prepare_treebank"),
        transformer=made_by("download_transformer"),
    output:
        changed_weights=stored("tune_transformer"),
    log:
        stored("tune_transformer", "log"),
    conda:
        ENVIRONMENT
    threads: 4  # since all that follows waits for it
    resources:
        **NEEDS,
    params:
        label=label,
    message:
        "{params.label}"
    shell:
        JOB


rule embed_corpus:
    """A frozen transformer's features, shared by all members, rounds and experiments."""
    input:
        corpus=made_by("prepare_treebank", *TEXTS),
        transformer=made_by("download_transformer", "tune_transformer"),
    output:
        features=stored("embed_corpus"),
    log:
        stored("embed_corpus", "log"),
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


rule import_member:
    """A finished model's first member, for one of the study's `parsers` to start from."""
    input:
        transformer=made_by("download_transformer"),
    output:
        member=stored("import_member"),
    log:
        stored("import_member", "log"),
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


rule train_member:
    """One member of one round. It reads bare text only for the objectives without source LM."""
    input:
        unpack(
            at_once(
                trees=made_by("prepare_treebank", "project_trees"),
                pseudo_labels=made_by("label_text"),
                start=made_by("train_member", "import_member"),
                text=made_by(*TEXTS),
                features=made_by("embed_corpus"),
                vectors=made_by(*VECTORS),
                transformer=made_by("download_transformer"),
                detector=made_by("train_detector"),
            )
        ),
    output:
        member=stored("train_member"),
    log:
        stored("train_member", "log"),
    conda:
        ENVIRONMENT
    threads: member_threads
    resources:
        **NEEDS,
    params:
        label=label,
    message:
        "{params.label}"
    shell:
        JOB


rule train_segmenter:
    """What cuts raw text for one of the study's `parsers`."""
    input:
        trees=made_by("prepare_treebank"),
        transformer=made_by("download_transformer"),
    output:
        segmenter=stored("train_segmenter"),
    log:
        stored("train_segmenter", "log"),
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


rule label_text:
    """The teacher: a round's ensemble parses the target's text for the next round."""
    input:
        unpack(
            at_once(
                members=made_by("train_member", "import_member"),
                text=made_by(*TEXTS, "align_translations"),
                features=made_by("embed_corpus"),
                vectors=made_by(*VECTORS),
            )
        ),
    output:
        pseudo_labels=stored("label_text"),
    log:
        stored("label_text", "log"),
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


checkpoint decide_round:
    """Apply the stopping rule. Later rounds join the graph only once it says to go on."""
    input:
        two_rounds=made_by("score_round", "label_text"),
    output:
        decision=stored("decide_round"),
    log:
        stored("decide_round", "log"),
    localrule: True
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


rule finish_experiment:
    """Wait for each decision in turn, and record the round at which the experiment ended."""
    input:
        decisions=made_by("decide_round"),
        scores=made_by("score_round"),
        members=made_by("train_member"),
        parser_data=made_by("prepare_treebank", "embed_corpus", *TEXTS, *VECTORS),
    output:
        outcome=stored("finish_experiment"),
    log:
        stored("finish_experiment", "log"),
    localrule: True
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
