"""The optimiser, the lower precisions, and what keeps a GPU busy."""

import subprocess
import sys
import threading
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import NO_VECTORS, TINY, is_tree, sample_trees

import treegraft
from treegraft.model import lstm, precision
from treegraft.model.corpus import Corpus
from treegraft.model.device import made_ahead
from treegraft.model.dropout import keep_mask
from treegraft.model.ensemble import Ensemble
from treegraft.model.lstm import LSTM, Int8LSTM
from treegraft.settings import LoopSettings, MemberSettings
from treegraft.training.adam import Adam
from treegraft.training.loop import Trainer
from treegraft.training.parsing import Parsing, train_member

TRAIN, DEV = Corpus.of(sample_trees()), sample_trees("en", "dev")
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]


def settings(**changes):
    return MemberSettings(**TINY | NO_VECTORS | changes)


def need(name, device="cpu"):
    try:
        precision.check_precision(name, torch.device(device))
    except treegraft.InputError as error:
        pytest.skip(str(error))


def test_adam_equals_torchs_with_clipping_and_decay():
    torch.manual_seed(0)
    ours = [torch.randn(7, requires_grad=True) for _ in range(3)]
    theirs, options = deepcopy(ours), LoopSettings(decay=0.9, clip=2)
    adam = Adam({0.1: ours[:2], 0.01: ours[2:]}, options)
    groups = [{"params": theirs[:2], "lr": 0.1}, {"params": theirs[2:], "lr": 0.01}]
    reference = torch.optim.Adam(groups, betas=options.adam_betas, eps=options.adam_epsilon)
    schedule = torch.optim.lr_scheduler.ExponentialLR(reference, 0.9)
    for step, size in enumerate([10, 0.01, 3, 0.1, 100]):
        adam.forget_gradients()
        reference.zero_grad()
        for weights in (ours, theirs):  # the first has a gradient in every other step
            (size * torch.stack(weights[step % 2 :]).sin().sum()).backward()
        adam.step()
        torch.nn.utils.clip_grad_norm_(theirs, 2)
        reference.step()
        schedule.step()
    torch.testing.assert_close(ours, theirs)


def test_a_short_job_loads_no_compiler():
    script = """
import sys, torch
from helpers import *
from treegraft.model.corpus import Corpus
from treegraft.settings import MemberSettings
from treegraft.training.parsing import train_member
corpora = [Corpus.of(sample_trees()[:5])]
train_member(corpora, corpora, MemberSettings(**TINY | NO_VECTORS), torch.device("cpu"))
print(sorted({"numba", "torch._dynamo"} & set(sys.modules)))
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parent)
    assert printed.strip() == b"[]"


@pytest.mark.parametrize("rate", [0.05, 0.33, 0.999999])
def test_dropout_keeps_its_share_at_every_place(rate):
    torch.manual_seed(0)
    mask = keep_mask(torch.zeros(()), (50_001, 4), rate)
    assert (mask == 0).float().mean(dim=0).tolist() == pytest.approx([rate] * 4, abs=0.01)
    assert mask[mask != 0].tolist() == pytest.approx([1 / (1 - rate)] * int(mask.count_nonzero()))


@pytest.mark.parametrize("vnni", [True, False])
def test_int8_is_close_to_float32_and_keeps_rows_apart(monkeypatch, vnni):
    need("int8")
    if not vnni:
        monkeypatch.setattr(precision, "_cpu_has", lambda *_: False)
    torch.manual_seed(0)
    layer, x = LSTM(40, 24, settings()).eval(), torch.randn(5, 9, 40)
    torch.nn.init.normal_(layer.bias)
    x[0] *= 1000
    with torch.inference_mode():
        exact, rounded = layer(x), Int8LSTM(layer)(x)
        torch.testing.assert_close(rounded[1:], exact[1:], atol=0.02, rtol=0)
        torch.testing.assert_close(Int8LSTM(layer)(x[1:2])[0], rounded[1])
    assert not torch.equal(rounded, exact)


@pytest.mark.parametrize(
    ("device", "name"),
    [
        ("cpu", "bfloat16"),
        ("cpu", "int8"),
        pytest.param("cuda", "bfloat16", marks=pytest.mark.gpu),
    ],
)
def test_a_lower_precision_changes_few_heads(model, device, name):
    need(name, device)
    exact = treegraft.load(model, device="cpu").annotate(DEV)
    fast = list(treegraft.load(model, device=device, precision=name).annotate(DEV))
    assert all(is_tree(tree.heads) for tree in fast)
    same = np.concatenate([np.equal(a.heads, b.heads) for a, b in zip(exact, fast, strict=True)])
    assert same.mean() > 0.9


def test_a_precision_that_the_cpu_lacks_is_refused(model, monkeypatch):
    monkeypatch.setattr(precision, "_cpu_has", lambda *_: False)
    for name, cause in [("bfloat16", "has no bfloat16"), ("int8", "AVX2"), ("int4", "'int8'")]:
        with pytest.raises(treegraft.InputError, match=cause):
            treegraft.load(model, device="cpu", precision=name)


def test_a_large_lstm_in_bfloat16_has_nearly_the_same_gradients():
    need("bfloat16")
    torch.manual_seed(0)
    layer, x, gradients = (
        LSTM(200, lstm.STEPPED_FROM, settings()).eval(),
        torch.randn(3, 5, 200),
        [],
    )
    for name in ("float32", "bfloat16"):
        with precision.computing_in(name, x.device):
            total = layer(x).sum()
        gradients.append(torch.autograd.grad(total, [*layer.parameters()]))
    assert all(0 < (a - b).norm() < 0.02 * a.norm() for a, b in zip(*gradients, strict=True))


@pytest.mark.parametrize("decoder", ["graph", "arc-swift"])
@pytest.mark.parametrize("device", DEVICES)
def test_training_in_bfloat16_follows_float32(device, decoder):
    need("bfloat16", device)
    losses = []
    for name in ("float32", "bfloat16"):
        own = settings(precision=name, decoder=decoder, epochs=2)
        network, account = train_member([TRAIN], [Corpus.of(DEV)], own, torch.device(device))
        losses.append(account["epochs"][-1]["loss"])
        assert {weight.dtype for weight in network.parameters()} == {torch.float32}
    assert losses[0] != losses[1] == pytest.approx(losses[0], rel=0.05)


def trainer_without_chance(room):
    rates = {f"{place}_dropout": 0 for place in ("embedding", "layer", "recurrent", "scorer")}
    plain = settings(**rates, singleton_dropout=0, masked_lm_weight=0, word_order_weight=0)
    task = Parsing([TRAIN], [], plain)

    def run_out(_, arguments, loss):
        if len(arguments[0].lengths) > room:
            raise torch.OutOfMemoryError

    task.register_forward_hook(run_out)
    return Trainer(task)


def test_a_batch_that_does_not_fit_gives_the_same_step_in_parts():
    batch, results = np.arange(11), []
    for room in (11, 3):
        trainer = trainer_without_chance(room)
        losses = [trainer._step(batch, trainer.task.load(batch), 100) for _ in range(3)]
        results.append((losses, trainer.task.learnt_weights()))
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)
    trainer = trainer_without_chance(0)
    with pytest.raises(treegraft.InputError, match="too little memory for one sentence"):
        trainer._step(batch, trainer.task.load(batch), 100)


@pytest.mark.parametrize("decoder", ["graph", "arc-swift"])
@pytest.mark.parametrize("device", ["meta", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_a_step_never_waits_for_the_device(device, decoder):
    """A tensor on `meta` has no values, so reading one fails."""
    task = Parsing([TRAIN], [], settings(decoder=decoder, lstm_layers=1)).to(device)
    batch = np.argsort(TRAIN.lengths)[:3]
    if device == "meta":
        task(task.load(batch)).backward()
    else:
        trainer = Trainer(task)
        trainer._step(batch, task.load(batch), 1)
        torch.cuda.set_sync_debug_mode("error")
        try:
            trainer._step(batch, task.load(batch), 1)
        finally:
            torch.cuda.set_sync_debug_mode("default")
    assert all(weight.grad is not None for weight in task.parameters())


def test_for_a_gpu_the_next_item_is_made_while_one_is_used(monkeypatch):
    monkeypatch.setattr(torch.cuda, "set_device", lambda _: None)
    made, used = [threading.Event() for _ in range(4)], []
    for number in made_ahead(lambda n: made[n].set() or n, range(4), torch.device("cuda")):
        assert made[min(number + 1, 3)].wait(10)
        assert not any(event.is_set() for event in made[number + 2 :])
        used.append(number)
    assert used == [0, 1, 2, 3]


def test_parsing_goes_on_with_smaller_batches():
    network, corpus = Parsing([TRAIN], [], settings()).network, Corpus.of(DEV)
    torch.nn.init.normal_(network.arcs.bilinear.weight)
    expected, room = Ensemble([network]).predict(corpus), 4

    def run_out(_, arguments):
        if len(arguments[0].lengths) > room:
            raise torch.OutOfMemoryError

    network.register_forward_pre_hook(run_out)
    assert Ensemble([network]).predict(corpus) == expected
    room = 0
    with pytest.raises(treegraft.InputError, match="too little memory for one sentence"):
        Ensemble([network]).predict(corpus)


@pytest.mark.parametrize("device", DEVICES)
def test_weights_in_one_block_give_the_same_states_and_gradients(monkeypatch, device):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    layer, x = LSTM(6, 5, settings(recurrent_dropout=0)), torch.randn(3, 4, 6)

    def run(x):
        states = layer.to(x.device)(x)
        return [
            t.cpu() for t in (states, *torch.autograd.grad(states.sum(), [*layer.parameters()]))
        ]

    expected, fused = run(x), lstm._fused

    def in_a_block(*arguments):
        monkeypatch.setattr(lstm, "_fused", fused)
        return lstm._cudnn(*arguments)

    if device == "cpu":
        monkeypatch.setattr(lstm, "_fused", in_a_block)
    torch.testing.assert_close(run(x.to(device)), expected, atol=1e-4, rtol=1e-4)


@pytest.mark.gpu
def test_the_lstm_never_runs_in_float16():
    layer, device = LSTM(6, 5, settings()).cuda(), torch.device("cuda")
    with precision.computing_in("bfloat16", device):
        assert layer(torch.randn(3, 4, 6, device=device)).dtype != torch.float16


@pytest.mark.parametrize("name", ["bfloat16", "int8"])
def test_a_fine_tuned_arc_swift_parser_in_a_lower_precision(transformer, name):
    need(name)
    tuned = {"transformer": str(transformer), "transformer_layers": 1, "fine_tune": True}
    own, corpora = settings(decoder="arc-swift", epochs=2, **tuned), [Corpus.of(DEV)]
    network, _ = train_member([TRAIN], corpora, own, torch.device("cpu"))
    exact, fast = (
        np.concatenate([heads for heads, _ in Ensemble([network], None, p).predict(corpora[0])])
        for p in ("float32", name)
    )
    assert (exact == fast).mean() > 0.85
