"""The MLP and the seq2seq model against stock torch layers, and what all three models share."""

import numpy as np
import pytest
import torch
from torch import nn

import iterlib
from iterlib import machine, plan
from iterlib.models.layers import Dropout

SMALL = {"train_range": (0, 1200), "train_size": 40, "val_size": 8, "test_size": 8}
TINY = {
    "mlp": {"width": 32, "depth": 2, "dropout": 0.1},
    "seq2seq": {"width": 32},
    "transformer": {"width": 16, "depth": 1, "heads": 2, "feedforward": 16},
}


def build(name, task="addition", **settings):
    model = plan.resolve(task, name, {**(SMALL if task == "addition" else {}), **settings})
    with machine.seeded(0):
        network = model.network(np.random.default_rng(0))
    return model, network, *model._tensors("train")


def stock_mlp(network, inputs, answers):
    layers = [part for layer in network.hidden for part in (layer, nn.ReLU())]
    return nn.Sequential(*layers, network.output)(inputs / 97).view(-1, 10, 97), answers


def stock_seq2seq(network, inputs, answers):
    _, state = network.encoder.gru(network.encoder.embedding(inputs))
    states, _ = network.decoder.gru(network.decoder.embedding(answers[:, :-1]), state)
    return network.output(states), answers[:, 1:]


def gradient(loss, network):
    return torch.cat([g.flatten() for g in torch.autograd.grad(loss, list(network.parameters()))])


@pytest.mark.parametrize(
    ("name", "stock", "settings"),
    [
        ("mlp", stock_mlp, {"dropout": 0}),
        ("seq2seq", stock_seq2seq, {}),
        ("seq2seq", stock_seq2seq, {"depth": 3}),
    ],
)
def test_loss_and_gradients_agree_with_stock(name, stock, settings):
    model, network, inputs, answers = build(name, width=24, **settings)
    ours = nn.functional.cross_entropy(*network(inputs, answers))
    logits, targets = stock(network, inputs, answers)
    theirs = nn.functional.cross_entropy(logits.mT, targets, ignore_index=model.vocabulary.pad)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(
        gradient(ours, network), gradient(theirs, network), rtol=1e-4, atol=1e-7
    )


@pytest.mark.parametrize(("name", "steps"), [("mlp", 250), ("seq2seq", 100)])
def test_decoding_agrees_with_stock_and_with_validation(name, steps):
    settings = {"dropout": 0, "depth": 2, "width": 64} if name == "mlp" else {"width": 32}
    model, network, inputs, answers = build(name, lr=1e-2, **settings)
    optimizer = model.optimizer(network)
    for _ in range(steps):
        model.step(network, optimizer, inputs, answers)
    if name == "mlp":
        tokens = stock_mlp(network, inputs, answers)[0].argmax(-1)
    else:
        tokens = answers.clone()
        for i in range(9):
            tokens[:, i + 1] = stock_seq2seq(network, inputs, tokens)[0][:, i].argmax(-1)
    texts = [model.vocabulary.text(row) for row in network.decode(inputs, 9, "greedy").tolist()]
    assert texts == [model.vocabulary.text(row) for row in tokens[:, 1:].tolist()]
    right = [text == y for text, (_, y) in zip(texts, model.task.examples("train"), strict=True)]
    assert 0 < sum(right) < len(right)
    assert network.matches(inputs, answers, model.ways)[0].tolist() == right


def test_the_encoder_reads_no_padding_beyond_ten_tokens():
    task = iterlib.custom(str.upper, train=["ab", "abc" * 4, "abc" * 5], test=["b" * 30])
    _, network, inputs, _ = build("seq2seq", task, width=8)
    for row, state, length in zip(inputs, network._encode(inputs), [10, 12, 15], strict=True):
        _, expected = network.encoder.gru(network.encoder.embedding(row[:length]))
        torch.testing.assert_close(state, expected)


@pytest.mark.parametrize(("name", "count"), [("mlp", 1_291_210), ("seq2seq", 3_300_961)])
def test_sizes_are_the_authors(name, count):
    assert plan.resolve("addition", name, SMALL).parameter_count() == count


@pytest.mark.parametrize("name", TINY)
def test_parameter_count_is_the_networks(name):
    model, network, *_ = build(name, width=24, depth=3)
    assert model.parameter_count() == sum(p.numel() for p in network.parameters())


def test_dropout_has_its_rate_and_keeps_the_mean():
    dropout = Dropout(0.3, np.random.default_rng(0))
    dropped = dropout(torch.ones(100_001))
    assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
    assert dropout.eval()(torch.ones(5)).tolist() == [1] * 5
