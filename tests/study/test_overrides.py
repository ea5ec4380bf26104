"""A config's `round_overrides`, laid over those of another config."""

import pytest

from treegraft.study.config import flattened
from treegraft.study.launch import Launch

BOLD = "{system: multitask, target: de, round: 2, set: {confidence: 0.9}}"


def students(tmp_path, overrides, target="de"):
    """The settings of round 2, in a study that extends the laptop's."""
    (tmp_path / "mine.yaml").write_text(f"extends: laptop.yaml\nround_overrides: {overrides}")
    study = Launch.from_files([tmp_path / "mine.yaml"]).study
    return flattened(study.round_layers("multitask", target, 2, ()))


@pytest.mark.parametrize("overrides", [BOLD, f"[{BOLD}]"])
def test_changing_one_round_keeps_the_overrides_of_the_base(tmp_path, overrides):
    changed = students(tmp_path, overrides)
    assert changed.pop("confidence") == 0.9
    assert float(changed["learning_rate"]) == 2e-3
    assert changed == students(tmp_path, overrides, target="fr")


def test_a_later_override_wins(tmp_path):
    overrides = "[{round: 2, set: {learning_rate: 0.5}}]"
    assert students(tmp_path, overrides)["learning_rate"] == 0.5


def test_an_empty_list_drops_the_overrides_of_the_base(tmp_path):
    assert float(students(tmp_path, "[]")["learning_rate"]) == 6e-3
