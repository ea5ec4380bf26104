"""The shortcuts of fine-tuning give what the plain computation gives."""

import pytest
import torch

from treegraft.model.nn.precision import frozen_in_bfloat16
from treegraft.model.nn.transformer.low_rank import add_low_rank
from treegraft.model.nn.transformer.words import Transformer
from treegraft.settings import FeatureSource

WORDS = [["the", "cat", "sat"], ["a", "dog", "ran", "far", "."]]
GLOSSES = [["dog", "on", "the", "mat"]]


@pytest.fixture(params=["xlmr", "transformer"])
def encoder(request):
    """In training, without dropout, and with adapters that are not zero in its second layer."""
    torch.manual_seed(0)
    folder = request.getfixturevalue(request.param)
    encoder = Transformer(FeatureSource(transformer=str(folder), layers=(1, 2)))
    encoder.freeze_below(2)
    add_low_rank(encoder, 2, 3)
    for weight in encoder.parameters():
        if weight.requires_grad:
            torch.nn.init.normal_(weight, std=0.3)
    encoder.eval().training = True
    return encoder


def outputs_and_gradients(encoder, rows):
    weights = [weight for weight in encoder.parameters() if weight.requires_grad]
    gradients = torch.autograd.grad(rows.sin().sum(), weights)
    return rows.detach(), torch.cat([gradient.flatten() for gradient in gradients])


def test_words_and_glosses_in_one_batch_are_read_as_they_are_apart(encoder):
    apart = torch.cat([encoder(WORDS), encoder((), GLOSSES)])
    assert not torch.allclose(apart, encoder(WORDS + GLOSSES), atol=1e-2)
    together = outputs_and_gradients(encoder, encoder(WORDS, GLOSSES))
    torch.testing.assert_close(
        together, outputs_and_gradients(encoder, apart), atol=1e-4, rtol=1e-3
    )


def test_frozen_layers_in_bfloat16_give_nearly_the_same_and_are_restored(encoder):
    exact = outputs_and_gradients(encoder, encoder(WORDS, GLOSSES))
    with frozen_in_bfloat16(encoder):
        rounded = outputs_and_gradients(encoder, encoder(WORDS, GLOSSES))
    for ours, theirs in zip(rounded, exact, strict=True):
        assert 0 < (ours - theirs).norm() < 0.02 * theirs.norm()
    assert torch.equal(encoder(WORDS, GLOSSES), exact[0])
