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
    resources:
        gpu=0,
        mem_mb=estimate("mem_mb"),
        runtime=estimate("minutes"),
    params:
        label=label,
    message:
        "Reading: {params.label}"
    shell:
        "python -m treegraft.jobs {output:q} {resources.gpu} 2> {log:q}"


# Clean sentences from the start of a dump or of the snapshot.
use rule prepare_treebank as extract_wikipedia with:
    input:
        parents("extract_wikipedia"),
    output:
        stored("extract_wikipedia", "done"),
    log:
        stored("extract_wikipedia", "log"),
    message:
        "Reading Wikipedia: {params.label}"


# Sample sentences that are long enough, and in no dev or test set.
use rule prepare_treebank as select_text with:
    input:
        parents("select_text"),
    output:
        stored("select_text", "done"),
    log:
        stored("select_text", "log"),
    message:
        "Selecting: {params.label}"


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


# Tokenise and tag the unlabeled sentences with UDPipe.
use rule prepare_treebank as tag_text with:
    input:
        parents("tag_text"),
    output:
        stored("tag_text", "done"),
    log:
        stored("tag_text", "log"),
    message:
        "Tagging: {params.label}"


# Or cut them into words by rule, for a teacher that tags them itself.
use rule prepare_treebank as tokenise_text with:
    input:
        parents("tokenise_text"),
    output:
        stored("tokenise_text", "done"),
    log:
        stored("tokenise_text", "log"),
    message:
        "Tokenising: {params.label}"
