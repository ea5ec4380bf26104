"""`treegraft bundle`."""

from treegraft.cli.options import Model


def bundle(model: Model) -> None:
    """Copy a model's transformer into its folder, so that it needs no download anywhere."""
    from treegraft.pipeline import folder

    folder.bundle(model)
