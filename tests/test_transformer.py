"""The packed Transformer against stock `nn.Transformer` on padded batches."""

import math

import numpy as np
import pytest
import torch

import iterlib
from iterlib.engine import plan
from iterlib.support import machine

SMALL = {"train_range": (0, 1200), "train_size": 40, "val_size": 8, "test_size": 8}


def build(**settings):
    model = plan.resolve("addition", "transformer", {**SMALL, **settings})
    with machine.seeded(0):
        network = model.network(np.random.default_rng(0))
    return model, network, *model._tensors("train")


def stock_logits(network, inputs, answers, masked):
    def embed(table, tokens):
        width = table.embedding_dim
        waves = [
            [
                (math.cos if i % 2 else math.sin)(p / 1e4 ** (i // 2 * 2 / width))
                for i in range(width)
            ]
            for p in range(tokens.shape[1])
        ]
        return table(tokens) * math.sqrt(width) + torch.tensor(waves)

    padding = inputs == network.tokenizer.pad if masked else None
    hidden = network.core(
        embed(network.input_embedding, inputs),
        embed(network.answer_embedding, answers),
        tgt_mask=torch.nn.Transformer.generate_square_subsequent_mask(answers.shape[1]),
        src_key_padding_mask=padding,
        memory_key_padding_mask=padding,
    )
    return network.output(hidden)


def gradient(loss, network):
    return torch.cat([g.flatten() for g in torch.autograd.grad(loss, list(network.parameters()))])


def test_loss_and_gradients_agree_with_stock():
    model, network, inputs, answers = build(width=32, feedforward=24, dropout=0)
    ours = torch.nn.functional.cross_entropy(*network(inputs, answers))
    logits = stock_logits(network, inputs, answers[:, :-1], masked=True)
    theirs = torch.nn.functional.cross_entropy(
        logits.mT, answers[:, 1:], ignore_index=model.tokenizer.pad
    )
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(gradient(ours, network), gradient(theirs, network))


@pytest.mark.parametrize("way", ["unmasked", "masked"])
def test_cached_decoding_agrees_with_stock_and_with_validation(way):
    model, network, inputs, answers = build(width=32, depth=2, dropout=0, lr=3e-3)
    trainer = model.trainer(network, lambda step: (inputs, answers), 50)
    for step in range(50):
        trainer.update(step)
    tokens = answers[:, :1]
    for _ in range(9):
        following = stock_logits(network, inputs, tokens, way == "masked")[:, -1:].argmax(-1)
        tokens = torch.cat([tokens, following], 1)
    texts = [model.tokenizer.text(row) for row in network.decode(inputs, 9, way).tolist()]
    assert texts == [model.tokenizer.text(row) for row in tokens[:, 1:].tolist()]
    right = [text == y for text, (_, y) in zip(texts, model.task.examples("train"), strict=True)]
    assert 0 < sum(right) < len(right)
    assert network.matches(inputs, answers, model.ways)[model.ways.index(way)].tolist() == right


def test_prediction_on_long_inputs_agrees_with_stock():
    model, network, _, _ = build(width=16, depth=1, dropout=0)
    inputs = model.tokenizer.inputs(["12" * 40 + "+7=", "3+4="])
    answers = model.tokenizer.answers(["90" * 40] * 2)
    theirs = stock_logits(network, inputs, answers[:, :-1], masked=True)
    ours, _ = network.eval()(inputs, answers)
    torch.testing.assert_close(ours, theirs.flatten(0, 1))


def test_bfloat16_products_keep_the_gradient():
    _, network, inputs, answers = build(width=64, dropout=0)
    exact = gradient(torch.nn.functional.cross_entropy(*network(inputs, answers)), network)
    with torch.autocast("cpu", torch.bfloat16):
        logits, targets = network(inputs, answers)
    rounded = gradient(torch.nn.functional.cross_entropy(logits.float(), targets), network)
    assert 0.999 < torch.cosine_similarity(exact, rounded, 0) < 1


def test_padding_is_left_unmasked_only_in_the_papers_own_experiment():
    def masks(task):
        return plan.resolve(task, "transformer", {}).options.always_mask

    assert not masks(iterlib.task("addition"))
    assert masks(iterlib.task("addition", train_length=3))
    assert masks(iterlib.custom(str.upper, ["a", "abab"], ["ababab"], name="addition"))
