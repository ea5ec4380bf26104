# Word vectors, and the ways to bring them into one space.


# A GloVe or fastText file, multiplied by its alignment matrix if it has one.
use rule prepare_treebank as read_vectors with:
    input:
        parents("read_vectors"),
    output:
        stored("read_vectors", "done"),
    log:
        stored("read_vectors", "log"),
    message:
        "Reading vectors: {params.label}"


# Train fastText on the study's own text.
use rule prepare_treebank as train_vectors with:
    input:
        parents("train_vectors"),
    output:
        stored("train_vectors", "done"),
    log:
        stored("train_vectors", "log"),
    message:
        "Training vectors: {params.label}"


# Parallel text, split by Moses's rules.
use rule prepare_treebank as tokenise_parallel with:
    input:
        parents("tokenise_parallel"),
    output:
        stored("tokenise_parallel", "done"),
    log:
        stored("tokenise_parallel", "log"),
    message:
        "Tokenising: {params.label}"


# Run the Berkeley Aligner or eflomal.
use rule prepare_treebank as align_words with:
    input:
        parents("align_words"),
    output:
        stored("align_words", "done"),
    log:
        stored("align_words", "log"),
    message:
        "Aligning: {params.label}"


# Check Berkeley Aligner output that the user already has.
use rule prepare_treebank as import_alignments with:
    input:
        parents("import_alignments"),
    output:
        stored("import_alignments", "done"),
    log:
        stored("import_alignments", "log"),
    message:
        "Reading alignments: {params.label}"


# Give each foreign word the mean vector of the English words that it is aligned to.
use rule prepare_treebank as project_vectors with:
    input:
        parents("project_vectors"),
    output:
        stored("project_vectors", "done"),
    log:
        stored("project_vectors", "log"),
    message:
        "Projecting vectors: {params.label}"


# Rotate a language's own vectors onto English, by a dictionary from the word alignments.
use rule prepare_treebank as map_vectors with:
    input:
        parents("map_vectors"),
    output:
        stored("map_vectors", "done"),
    log:
        stored("map_vectors", "log"),
    message:
        "Mapping vectors: {params.label}"
