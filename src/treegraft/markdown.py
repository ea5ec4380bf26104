"""Users' text in Markdown."""

import re


def escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&#~$]", r"\\\g<0>", " ".join(text.split()))
