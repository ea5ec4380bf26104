"""The model card of a parser that a study trains on a pool."""

from collections.abc import Iterator

from treegraft.catalogue.remotes import transformer_licence
from treegraft.markup import escaped
from treegraft.study.config import Study


def card(study: Study, name: str) -> Iterator[str]:
    parser = study.parsers[name]
    treebanks, system = (
        study.treebanks(parser.source),
        study.system(parser.system, parser.source, 1),
    )
    languages = len({treebank.language for treebank in treebanks})
    yield f"# {escaped(name)}: a Universal Dependencies parser from {languages} languages\n"
    yield "Made by treegraft. Use it with `treegraft parse`.\n"
    if parser.licence:
        yield f"The weights are under {escaped(parser.licence)}.\n"
    if encoder := system.transformer:
        licence = transformer_licence(encoder) or "its owner's terms"
        yield f"It builds on the encoder {escaped(encoder)}, which is under {licence}.\n"
    if parser.segmenter:
        yield "It has learnt to cut raw text into sentences and words.\n"
        named = {treebank.name for treebank in treebanks}
        treebanks += [t for t in study.treebanks(parser.segmenter.source) if t.name not in named]
    yield "It was trained on these treebanks, which keep their licences. It read no test set.\n"
    yield "| Treebank | UD release | Files | Licence | Contributors |\n|---|---|---|---|---|"
    for each in treebanks:
        release = "" if each.is_folder else str(each.release)
        cells = each.name, release, ", ".join(each.splits), each.licence, each.credit
        yield f"| {' | '.join(map(escaped, cells))} |"
