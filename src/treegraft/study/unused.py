"""The settings of a config that reach no job."""

from collections.abc import Iterable, Iterator
from itertools import count

from treegraft.progress import unused_warning
from treegraft.settings import System
from treegraft.study.config import Layer, Study, flattened
from treegraft.study.experiments import Experiment

# A built-in system that fixes one of these, or turns a part off, surprises nobody.
EXPECTED = {"rounds", "members", "decay"}
LINES = {"confidence_same_family", "confidence_other_family"}


def unused_settings(study: Study, experiments: Iterable[Experiment]) -> Iterator[str]:
    """A warning for each place in the config that has any, and for each system that ignores one."""
    given = {"settings": set(study.settings)}
    given |= {f"round_overrides.{n}.set": set(o.set) for n, o in enumerate(study.round_overrides)}
    used: set[tuple[str | None, str]] = set()
    ignored: dict[str, set[str]] = {}
    targets = {override.target for override in study.round_overrides}
    kinds = {
        (
            e.system,
            e.target in targets and e.target,
            bool(e.transfer),
            e.universal,
            repr(e.swept),
        ): e
        for e in experiments
    }
    for experiment in kinds.values():
        for layers, system in _rounds(study, experiment):
            several = experiment.universal or experiment.source in study.pools
            members = (
                System.model_construct(**dict(system) | c.set) for c in system.member_settings
            )
            unused = set.intersection(
                *(each.unused(bool(experiment.transfer), several) for each in (system, *members))
            )
            final = flattened(layers)
            for where, changes in filter(lambda layer: layer.where, layers):
                given.setdefault(str(where), set()).update(changes)
                used |= {
                    (where, k) for k, v in changes.items() if v == final[k] and k not in unused
                }
            ignored.setdefault(experiment.system, set()).update(_overruled(study, layers))
    given["settings"] -= set().union(*ignored.values())  # these get the more exact warning
    for where, names in given.items():
        if names := {name for name in names if (where, name) not in used}:
            yield unused_warning(where, names)
    for name, keys in ignored.items():
        if keys:
            why = f" of {name}, which has its own; change that under systems.{name}"
            yield unused_warning("settings", keys, why)


def _rounds(study: Study, experiment: Experiment) -> Iterator[tuple[list[Layer], System]]:
    for number in count(1):
        place = experiment.system, experiment.target, number, experiment.swept
        yield study.round_layers(*place), (system := study.system(*place))
        if not experiment.transfer or number >= system.rounds:
            return


def _overruled(study: Study, layers: list[Layer]) -> set[str]:
    """The study's settings that the built-in system replaces with its own values."""
    _, _, fixed, *later = layers
    values = {
        k: v for k, v in fixed.changes.items() if v and k not in EXPECTED | flattened(later).keys()
    }
    replaced = {key for key, value in study.settings.items() if values.get(key, value) != value}
    return replaced | (LINES & study.settings.keys() if "confidence" in values else set())
