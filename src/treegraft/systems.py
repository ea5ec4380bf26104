"""The built-in systems, as changes to the default settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from treegraft.settings import MemberSettings, with_dropouts

MBERT = "google-bert/bert-base-multilingual-cased@3f076fdb1ab68d5b2880cb87a0886f315b8146f8"
XLMR = "FacebookAI/xlm-roberta-base@e73636d4f797dec63c3081bb6ed5c7b0bb3f2089"


@dataclass(frozen=True)
class Preset:
    summary: str  # for the reference
    fixed: Mapping[str, Any]  # define the system, so they override a study's settings
    defaults: Mapping[str, Any] = field(default_factory=dict)  # a study's settings override these

    def merged_with(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Merge `settings` over the preset's defaults and under its fixed values."""
        return {**self.defaults, **settings, **self.fixed}


_PLAIN = {"masked_lm_weight": 0, "word_order_weight": 0, "rounds": 1, "members": 1}
_SWIFT = _PLAIN | {"decoder": "arc-swift"}
# Guo and Fan, sections 3.4 and 4.3; docs/method.md says which of these they leave open.
_GUO_AND_FAN = with_dropouts(
    {
        "word_size": 100,
        "character_size": 0,
        "language_size": 32,
        "lstm_layers": 2,
        "lstm_size": 400,
        "arc_size": 100,
        "dropout": 0.05,
        "epochs": 30,
        "patience": 30,
        "adam_epsilon": 1e-8,
        "decay": 1,
        "anneal_after": 15,
    }
)
# docs/graft.md has the dev scores behind these.
_ORDER_FREE = {
    "word_vectors": False,
    "character_size": 0,
    "encoder": "attention",
    "tagger_size": 256,
    "masked_lm_weight": 0,
    "word_order_weight": 0,
    "one_cycle": True,
    "decay": 1,
}
_SMALL = {
    "arc_size": 256,
    "label_size": 64,
    "batch_words": 700,
    "batch_sentences": 700,
    "learning_rate": 2e-3,
    "adam_betas": (0.9, 0.98),
    "adam_epsilon": 1e-8,
}
_GRAFT = _ORDER_FREE | {
    "transformer": XLMR,
    "transformer_precision": "auto",
    "tuned": True,
    "standardise": True,
    "shared_student": True,
    "confidence": 1,
    "stop_on": "limit",
}
# The usual baseline: nothing but a projection stands between the transformer and the scorers.
_FINETUNED = _SMALL | {
    "transformer": XLMR,
    "transformer_layers": (12,),
    "transformer_learning_rate": 5e-5,
    "upos_size": 64,
    "epochs": 10,
    "precision": "auto",
}
_BARE = _ORDER_FREE | _PLAIN | {"fine_tune": True, "attention_layers": 0, "tagger_size": 0}
# docs/world.md has the scores behind these.
_WORLD = _SMALL | with_dropouts(
    {
        "transformer": XLMR,
        "fine_tune": True,
        "fine_tune_from": 3,
        "lora_rank": 32,
        "transformer_learning_rate": 6e-4,
        "respell": True,
        "standardise": True,
        "signed_distance": True,
        "upos_size": 64,
        "hidden_upos": 0.75,
        "valid_trees": True,
        "spelling_noise": 0.3,
        "cipher_rate": 0.06,
        "dropout": 0.15,
        "batch_words": 500,
        "epochs": 1,
        "precision": "auto",
    }
)
# The parser that `treegraft distil` makes. It tags too, and learns quickly on a CPU.
SMALL_LSTM = with_dropouts(
    {
        "singleton_dropout": 0,
        "character_size": 32,
        "character_filters": 64,
        "affix_size": 96,
        "max_affixes": 45_000,
        "upos_size": 0,
        "tagger_size": 128,
        "tagger_in_context": True,
        "lstm_layers": 2,
        "lstm_size": 160,
        "arc_size": 160,
        "label_size": 40,
        "feats_size": 0,
        "masked_lm_weight": 0,
        "word_order_weight": 0,
        "dropout": 0.2,
        "one_cycle": True,
        "decay": 1,
        "learning_rate": 4e-3,
        "adam_betas": (0.9, 0.98),
        "adam_epsilon": 1e-8,
        "batch_words": 1000,
        "batch_sentences": 1000,
    }
)
# docs/translations.md has the scores behind these.
_TRANSLATED = SMALL_LSTM | {
    "projected_words": 100_000,
    "character_size": 0,
    "affix_size": 64,
    "lstm_size": 100,
    "arc_size": 100,
    "label_size": 32,
    "epochs": 5,
    "batch_words": 400,
}

_NO_WORDS = {"word_vectors": False, "word_size": 0, "character_size": 0, "affix_size": 0}
_GRAFT_SIZES = _SMALL | {"upos_size": 64, "epochs": 4, "rounds": 2, "members": 2}

SYSTEMS = {
    "delexicalised": Preset(
        "A control that is in neither paper: `biaffine`, reading only UPOS tags.",
        _PLAIN | _NO_WORDS | {"transformer": None},
    ),
    "biaffine": Preset("Sun, Li and Zhao's baseline, applied directly to the target.", _PLAIN),
    "multitask": Preset(
        "Sun, Li and Zhao's 'Ours': language-model objectives and ensemble self-training.", {}
    ),
    "bert": Preset(
        "Sun, Li and Zhao's 'Ours+BERT': `multitask` with multilingual BERT's features.",
        {"transformer": MBERT},
    ),
    "graft": Preset(
        "Our system for one source: tuned and standardised XLM-R features, attention, its own "
        "tagger, and one student for all targets.",
        _GRAFT,
        _GRAFT_SIZES | {"start_from_teacher": False},
    ),
    "finetuned": Preset(
        "The usual baseline, which is in neither paper: all of XLM-R is fine-tuned, with only a "
        "projection and UPOS tags between it and the scorers.",
        _BARE,
        _FINETUNED,
    ),
    "world": Preset(
        "The system of the built-in model: XLM-R with LoRA and spelling noise, attention, and its "
        "own tagger.",
        _ORDER_FREE | _PLAIN,
        _WORLD,
    ),
    "translated": Preset(
        "What `treegraft transfer --parallel` makes from a target's `translations`: the built-in "
        "model with induced glosses, and a small parser of projected trees. The settings are the "
        "small parser's. No source treebank is read.",
        _PLAIN | {"word_vectors": False, "transformer": None, "upos_size": 0},
        _TRANSLATED,
    ),
    "arcswift-plain": Preset(
        "`arcswift` without aligned word vectors and without the language detector.",
        _SWIFT | {"word_vectors": False, "language_size": 0},
        _GUO_AND_FAN,
    ),
    "arcswift-detector": Preset(
        "`arcswift` without aligned word vectors.", _SWIFT | {"word_vectors": False}, _GUO_AND_FAN
    ),
    "arcswift": Preset(
        "Guo and Fan's full system: a transition parser with aligned word vectors and a language "
        "detector.",
        _SWIFT,
        _GUO_AND_FAN,
    ),
}


def tuner_for(member: MemberSettings, seed: int) -> MemberSettings:
    """Return the settings of the parser that is trained to tune a member's transformer.

    That parser reads no UPOS and has no encoder layers, so that the transformer must do the work.
    It is independent of the rest of the member's architecture, so all members share one.
    """
    changes = {
        "seed": seed,
        "upos_size": 0,
        "attention_layers": 0,
        "transformer": member.transformer,
        "transformer_layers": member.transformer_layers,
        "fine_tune": True,
        "fine_tune_from": member.tuning_from,
        "transformer_learning_rate": member.tuning_learning_rate,
        "epochs": member.tuning_epochs,
        "precision": member.transformer_precision,
    }
    return MemberSettings.model_validate(_ORDER_FREE | _SMALL | changes)
