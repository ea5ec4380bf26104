"""The built-in systems, as changes to the default settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from treegraft.settings import with_dropouts

MBERT = "google-bert/bert-base-multilingual-cased@3f076fdb1ab68d5b2880cb87a0886f315b8146f8"


@dataclass(frozen=True)
class Preset:
    essence: Mapping[str, Any]  # makes the system what it is, so it wins over a study's settings
    defaults: Mapping[str, Any] = field(default_factory=dict)  # these give way to them

    def around(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        return {**self.defaults, **settings, **self.essence}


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

SYSTEMS = {
    "biaffine": Preset(_PLAIN),
    "multitask": Preset({}),
    "bert": Preset({"transformer": MBERT}),
    "arcswift-plain": Preset(_SWIFT | {"word_vectors": False, "language_size": 0}, _GUO_AND_FAN),
    "arcswift-detector": Preset(_SWIFT | {"word_vectors": False}, _GUO_AND_FAN),
    "arcswift": Preset(_SWIFT, _GUO_AND_FAN),
}
