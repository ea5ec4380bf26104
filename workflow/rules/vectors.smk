# Word vectors, and the ways to bring them into one space.


rule read_vectors:
    """A GloVe or fastText file, multiplied by its alignment matrix if it has one."""
    input:
        file=made_by("download_vectors"),
        matrix=made_by("download_matrix"),
    output:
        vectors=stored("read_vectors"),
    log:
        stored("read_vectors", "log"),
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


rule train_vectors:
    """Train fastText on the study's own text."""
    input:
        sentences=made_by("select_text"),
    output:
        vectors=stored("train_vectors"),
    log:
        stored("train_vectors", "log"),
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


rule tokenise_parallel:
    """Parallel text, split by Moses's rules."""
    input:
        corpora=made_by("download_parallel"),
    output:
        pairs=stored("tokenise_parallel"),
    log:
        stored("tokenise_parallel", "log"),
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


rule align_words:
    """Run the word aligner."""
    input:
        pairs=made_by("tokenise_parallel"),
        jar=made_by("download_aligner"),
    output:
        alignments=stored("align_words"),
    log:
        stored("align_words", "log"),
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


rule import_alignments:
    """Check Berkeley Aligner output that the user already has."""
    input:
        pairs=made_by("tokenise_parallel"),
    output:
        alignments=stored("import_alignments"),
    log:
        stored("import_alignments", "log"),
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


rule project_vectors:
    """Give each foreign word the mean vector of the English words that it is aligned to."""
    input:
        alignments=made_by(*ALIGNMENTS),
        english=made_by("read_vectors", "train_vectors"),
    output:
        vectors=stored("project_vectors"),
    log:
        stored("project_vectors", "log"),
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


rule map_vectors:
    """Rotate a language's vectors onto English, by a dictionary from the word alignments."""
    input:
        alignments=made_by(*ALIGNMENTS),
        both_languages=made_by("read_vectors", "train_vectors"),
    output:
        vectors=stored("map_vectors"),
    log:
        stored("map_vectors", "log"),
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
