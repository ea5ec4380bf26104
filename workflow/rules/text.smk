# Treebanks, taggers and unlabeled text.


rule prepare_treebank:
    """Check, merge and sample treebank files."""
    input:
        files=made_by("download_treebank"),
    output:
        trees=stored("prepare_treebank"),
    log:
        stored("prepare_treebank", "log"),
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


rule extract_wikipedia:
    """Clean sentences from the start of a dump or of the snapshot."""
    input:
        dump=made_by("download_wikipedia"),
    output:
        sentences=stored("extract_wikipedia"),
    log:
        stored("extract_wikipedia", "log"),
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


rule select_text:
    """Sample sentences that are long enough, and in no dev or test set."""
    input:
        text=made_by("extract_wikipedia", "download_parallel"),
        treebanks=made_by("prepare_treebank"),
    output:
        sentences=stored("select_text"),
    log:
        stored("select_text", "log"),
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


rule train_tagger:
    """A UDPipe tokeniser and tagger, for a language that was given no model file."""
    input:
        trees=made_by("prepare_treebank"),
    output:
        tagger=stored("train_tagger"),
    log:
        stored("train_tagger", "log"),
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


rule score_tagger:
    """The tagger's accuracy on the language's test sets, for the tables to report."""
    input:
        tagger=made_by("train_tagger", "download_tagger"),
        trees=made_by("prepare_treebank"),
    output:
        accuracy=stored("score_tagger"),
    log:
        stored("score_tagger", "log"),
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


rule tag_text:
    """Tokenise and tag the unlabeled sentences with UDPipe."""
    input:
        sentences=made_by("select_text"),
        tagger=made_by("train_tagger", "download_tagger"),
    output:
        tagged_words=stored("tag_text"),
    log:
        stored("tag_text", "log"),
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


rule tokenise_text:
    """Or cut them into words by rule, for a teacher that tags them itself."""
    input:
        sentences=made_by("select_text"),
    output:
        words=stored("tokenise_text"),
    log:
        stored("tokenise_text", "log"),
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
