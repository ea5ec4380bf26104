"""Models that were stored in each released format. Never write these folders again."""

import pytest
from helpers import ROOT

import treegraft
from treegraft.corpus.conllu import read_conllu


@pytest.mark.parametrize("name", ["1/graft", "1/biaffine", "1/arcswift", "2/world"])
def test_a_stored_model_gives_the_trees_that_it_gave_then(name):
    folder = ROOT / "tests/formats" / name
    parser, expected = treegraft.load(folder), list(read_conllu(folder / "expected.conllu"))
    given = [
        s.forms if name.endswith(("graft", "world")) else [*zip(s.forms, s.tags, strict=True)]
        for s in expected
    ]
    for tokens, tree in zip(parser.parse(given), expected, strict=True):
        found = [(word["upos"], word["head"], word["deprel"]) for word in tokens]
        assert found == [*zip(tree.tags, tree.heads, tree.relations, strict=True)]
