"""The formats of interlinear text."""

from enum import StrEnum


class Format(StrEnum):
    FLEX = "flex"
    TOOLBOX = "toolbox"
    ELAN = "elan"
    LEIPZIG = "leipzig"
