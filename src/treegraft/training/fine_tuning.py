"""The settings with which a model such as `world` is fine-tuned on one language.

`transfer` has two rounds. In the first the model learns from trees, if there are any. In the second
it learns from its own trees of the text, which it reads with noise. The editor has a short round
after each correction.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from treegraft.corpus.sentence import Sentence
from treegraft.settings import LoopSettings, MemberSettings, System, with_dropouts
from treegraft.support.errors import InputError
from treegraft.systems import SYSTEMS
from treegraft.training.columns import with_columns_of

# Word budgets, for the text and for the trees with their copies. They decide the training time.
WORDS, QUICK_WORDS, QUICK_CHECKED = 20_000, 5_000, 9_000
MAX_COPIES, QUICK_COPIES = 24, 16
# docs/world.md has the scores behind these.
AFFIX_SIZE = 128  # with trees, it learns the spelling of their words too
FROM_TREES = {
    "learning_rate": 3e-3,
    "transformer_learning_rate": 1.5e-3,
    "spelling_noise": 0.1,
    "batch_words": 200,
}
FROM_TEXT = {
    "learning_rate": 2e-4,
    "transformer_learning_rate": 2e-4,
    "spelling_noise": 0.5,
    "batch_words": 400,
}
FROM_CORRECTIONS = {
    "learning_rate": 6e-4,
    "transformer_learning_rate": 6e-4,
    "one_cycle": False,
    "spelling_noise": 0.1,
    "batch_words": 150,
}
# For the small parser from translations, as it goes on to learn from the user's trees.
SMALL_FROM_TREES = {"learning_rate": 2e-3, "batch_words": 200}
SMALL_EPOCHS, SMALL_WORDS = 30, 150_000  # whichever is less
TEMPERATURE = 1.5  # above `world`'s own: learning from its own trees makes a parser surer
BOTH = {
    "rounds": 2,
    "stop_on": "limit",
    "start_from_teacher": True,
    "confidence": 1,
}
# The settings that a user may change: none of them changes the network's shape.
SETTINGS = {
    *LoopSettings.model_fields,
    *with_dropouts({"dropout": 0}),
    *FROM_TREES,
    *("batch_sentences", "cipher_rate", "subtypes", "valid_trees", "confidence"),
    *("text_sentences", "annotated_copies", "frozen_layers"),
}


def require_same_shape(changes: Mapping[str, Any]) -> None:
    """Raise `InputError` if a change of settings would make another network than `world`."""
    if others := sorted(changes.keys() - SETTINGS):
        System.checked({"transformer": "any", **changes}, "--set")  # it may be a typo
        raise InputError(
            f"--set: `transfer` cannot change {', '.join(others)} in the built-in model. "
            "To train another kind of parser, give a treebank as --source"
        )


def _settings_for(model: Mapping[str, Any], trees: Sequence[Sentence]) -> dict[str, Any]:
    """Return a model's settings, with a head for each column that the trees fill."""
    return with_columns_of(trees, SYSTEMS["world"].merged_with({}) | dict(model)) | {
        "cipher_rate": 0
    }


def correction_settings(
    model: Mapping[str, Any], trees: Sequence[Sentence], seed: int
) -> MemberSettings:
    """Return the settings of one of the editor's rounds, which is one pass over the trees."""
    values = _settings_for(model, trees) | FROM_CORRECTIONS | {"seed": seed}
    return MemberSettings.part_of(System.model_validate(values))


def small_parser_settings(model: Mapping[str, Any], **changes: Any) -> MemberSettings:
    """Return the settings with which a small parser from translations learns the user's trees."""
    values = SYSTEMS["translated"].merged_with({}) | dict(model) | SMALL_FROM_TREES | changes
    return MemberSettings.part_of(System.model_validate(values)).in_effect()


def small_parser_epochs(trees: Sequence[Sentence]) -> int:
    return min(SMALL_EPOCHS, -(-SMALL_WORDS // sum(map(len, trees))))


def sentences_for(words: int, sentences: Sequence[Sentence]) -> int:
    """Estimate how many of these sentences hold `words` words."""
    return max(1, round(words * len(sentences) / sum(map(len, sentences))))


def systems(
    model: Mapping[str, Any], trees: Sequence[Sentence], quick: bool, changes: Mapping[str, Any]
) -> tuple[System, System]:
    """Return the settings of `transfer`'s rounds, from the `model`'s and the user's `changes`."""
    words = max(1, sum(map(len, trees)))
    checked = sum(head is not None for tree in trees for head in tree.heads) or words
    wanted = min(QUICK_COPIES, QUICK_CHECKED // checked) if quick else MAX_COPIES
    copies = max(1, min(wanted, WORDS // words))
    shared = _settings_for(model, trees) | BOTH
    shared["affix_size"] = AFFIX_SIZE if trees else model["affix_size"]
    first = FROM_TREES if trees else FROM_TEXT
    if checked < words:  # a batch has as many arcs to learn, however many are left open
        first = first | {"batch_words": round(first["batch_words"] * min(4, words / checked))}
    if trees and quick:  # the encoder reads each tree once, and only what is above it learns
        first = first | {
            "frozen_layers": max(model["transformer_layers"]),
            "spelling_noise": 0,
        }
    return (
        System.checked(shared | first | {"annotated_copies": copies} | dict(changes), "--set"),
        System.checked(
            shared | FROM_TEXT | {"annotated_copies": -(-copies // 3)} | dict(changes), "--set"
        ),
    )
