"""Where the Snakefile, configs, profiles and sample are: in the package, or in a clone."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
HOME = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]
