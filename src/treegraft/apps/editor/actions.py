"""What each of the page's actions does to a sentence. Words count from 1."""

from collections.abc import Sequence
from itertools import compress

from treegraft.apps.editor import edits
from treegraft.apps.editor.entries import REMOVED, SKIPPED, Entry, with_blank_noted, without_arcs
from treegraft.corpus.conllu import DEPREL, FEATS, HEAD, LEMMA, MISSING, UPOS
from treegraft.corpus.enhanced import following_arcs
from treegraft.corpus.guesses import asked_words, asking_for
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.text import clean
from treegraft.corpus.trees import check_tree
from treegraft.support.errors import InputError

TREE, MORPHOLOGY = (UPOS, HEAD, DEPREL), (LEMMA, FEATS)


def edited(sentence: Sentence, shown: Sentence, action: str, word: int, value: str) -> Sentence:
    """Apply an action that leaves one sentence. `shown` has the cells that the annotator saw."""
    match action:
        case "accept":
            return _accepted(sentence, shown, TREE)
        case "accept_all":
            return _accepted(sentence, shown, TREE + MORPHOLOGY)
        case "skip":
            return sentence.with_comments({SKIPPED: "yes"})
        case "remove":
            return sentence.with_comments({REMOVED: None if sentence.comment(REMOVED) else "yes"})
        case "note":
            return sentence.with_comments({"note": clean(value) or None})
        case "gloss":
            return edits.with_gloss(sentence, word, value)
        case "upos" | "lemma" | "feats":
            return _with_cell(sentence, word, edits.CELLS[action], value)
    own = without_arcs(sentence, guesses_only=True)
    match action:
        case "head":
            return edits.with_cell(own, word, HEAD, value)
        case "deprel":
            if value and (head := "".join(shown.column(HEAD)[word - 1 : word])):
                own = edits.with_cell(own, word, HEAD, head)  # a label is that of an arc
            return edits.with_cell(own, word, DEPREL, value)
        case "split_word" | "multiword":
            return edits.split_word(own, word, value, multiword=action == "multiword")
        case "join_words":
            return edits.join_words(own, word)
    raise InputError(f"there is no action '{action}'")


def _with_cell(sentence: Sentence, number: int, column: int, value: str) -> Sentence:
    """Set one tag, lemma or set of features as the annotator's. The other words' stay open."""
    changed, word = edits.with_cell(sentence, number, column, value), number - 1
    guessed = [sentence.guessed_at(each) for each in range(len(sentence))]
    if column == FEATS:  # or their `_` would now say that they have no features
        for other in compress(range(len(sentence)), Entry(sentence).open_cells(FEATS)):
            guessed[other] |= {FEATS}
    guessed[word] -= {column}
    is_blank = changed.column(column)[word] == MISSING
    is_meant = is_blank and (column == FEATS or (column == LEMMA and value.strip() == MISSING))
    return with_blank_noted(changed.with_guessed(guessed), word, column, is_meant)


def _accepted(sentence: Sentence, shown: Sentence, columns: Sequence[int]) -> Sentence:
    """Return the sentence with these columns as they were on the page, as the annotator's."""
    cells = {column: shown.heads if column == HEAD else shown.column(column) for column in columns}
    guessed = [sentence.guessed_at(word) - set(columns) for word in range(len(sentence))]
    whole = following_arcs(sentence.with_columns(cells).with_guessed(guessed), sentence)
    try:
        check_tree(whole)
    except InputError as error:
        raise InputError(
            f"this sentence is not a whole tree yet: {str(error).partition(': ')[2]}"
        ) from None
    return asking_for(whole, ()) if asked_words(whole) else whole
