# The system `translated`. Its other jobs are `label_text`, `train_member` and `score_round`.


rule align_translations:
    """Align the words of a target's translations, and induce a lexicon."""
    input:
        treebanks=made_by("prepare_treebank"),
    output:
        pairs=stored("align_translations"),
    log:
        stored("align_translations", "log"),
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


rule project_trees:
    """Carry tags and arcs over from the parsed translations."""
    input:
        pairs=made_by("align_translations"),
        parses=made_by("label_text"),
    output:
        trees=stored("project_trees"),
    log:
        stored("project_trees", "log"),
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


rule weigh_projection:
    """Decide how much the parser of those trees counts beside the built-in model."""
    input:
        members=made_by("import_member", "train_member"),
        trees=made_by("project_trees"),
    output:
        weight=stored("weigh_projection"),
    log:
        stored("weigh_projection", "log"),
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
