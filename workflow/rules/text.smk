# Treebanks, taggers and unlabeled text.


rule prepare_treebank:
    """Check, merge and sample treebank files. The other keyed rules inherit its command."""
    input:
        parents("prepare_treebank"),
    output:
        stored("prepare_treebank", "done"),
    log:
        stored("prepare_treebank", "log"),
    conda:
        ENVIRONMENT
    params:
        label=label,
    message:
        "Reading: {params.label}"
    shell:
        "python -m treegraft.jobs {output:q} 2> {log:q}"


# A UDPipe tokeniser and tagger, for a language that was given no model file.
use rule prepare_treebank as train_tagger with:
    input:
        parents("train_tagger"),
    output:
        stored("train_tagger", "done"),
    log:
        stored("train_tagger", "log"),
    message:
        "Training a tagger: {params.label}"


# Sample unlabeled sentences that are in no dev or test set, then tokenise and tag them.
use rule prepare_treebank as tag_text with:
    input:
        parents("tag_text"),
    output:
        stored("tag_text", "done"),
    log:
        stored("tag_text", "log"),
    message:
        "Tagging: {params.label}"
