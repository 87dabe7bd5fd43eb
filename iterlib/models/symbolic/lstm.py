"""Our baseline for the length benchmark: one LSTM that reads an input and writes its answer."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from iterlib.models import training_options
from iterlib.models.base import Fit, Model, Weights, on_cpu
from iterlib.models.symbolic import limits
from iterlib.models.symbolic.base import MAX_ACTIVATIONS
from iterlib.models.trainer import Trainer
from iterlib.models.training_options import TrainingOptions, with_default
from iterlib.support import machine
from iterlib.support.loop import Loop
from iterlib.support.options import option
from iterlib.tasks import Task
from iterlib.tasks.base import SPLITS
from iterlib.tasks.vocabulary import Vocabulary, padded

#: The size of a token's vector.
EMBEDDING_SIZE = 16
#: With no `patience`, training stops at a validation score of 100% with a loss below this.
SOLVED_LOSS = 1e-4
#: The most hidden values, summed over the tokens, in one pass of validation or prediction.
PASS_SIZE = 2**21
#: An answer is cut off at this many times the length that the training examples suggest.
ANSWER_MARGIN = 3


@dataclass(frozen=True)
class LSTMOptions(TrainingOptions):
    """One setting for every task."""

    width: int = option(64, "size of the LSTM's state", low=1, high=2048)
    steps: int = with_default("steps", 4000)
    batch_size: int = with_default("batch_size", 32)
    lr: float = with_default("lr", 1e-2)
    weight_decay: float = with_default("weight_decay", 0.01)
    lr_schedule: str = with_default("lr_schedule", "cosine")
    clip: float = with_default("clip", 1.0)
    curriculum: float = with_default("curriculum", 0.6)


class RecurrentNetwork(nn.Module, ABC):
    """A network that writes an answer a token at a time, from the state that its input left."""

    vocabulary_size: int

    @abstractmethod
    def after_prompts(self, tokens: Tensor, lengths: Tensor) -> tuple[Tensor, Any]:
        """The (batch, vocabulary) logits and the state, after `lengths` of each row's tokens."""

    @abstractmethod
    def after_token(self, token: Tensor, state: Any) -> tuple[Tensor, Any]:
        """The logits and the state after one more token in each row."""

    def generate(self, prompts: list[list[int]], most: list[int]) -> list[list[int]]:
        """The likeliest tokens after each prompt, up to the end token or to that prompt's limit."""
        lengths = torch.tensor([len(prompt) for prompt in prompts])
        tokens = padded(prompts, int(lengths.max()), Vocabulary.pad)
        logits, state = self.after_prompts(tokens, lengths)
        ended = torch.zeros(len(prompts), dtype=torch.bool)
        written = []
        for _ in range(max(most)):
            logits[:, [Vocabulary.pad, Vocabulary.start]] = -math.inf
            chosen = logits.argmax(-1)
            written.append(chosen)
            ended |= chosen == Vocabulary.end
            if ended.all():
                break
            logits, state = self.after_token(chosen + self.vocabulary_size, state)
        rows = torch.stack(written, 1).tolist()
        return [row[:limit] for row, limit in zip(rows, most, strict=True)]


class LSTMNetwork(RecurrentNetwork):
    """Reads the start token and an input, and from there on predicts each token of the answer.

    Ids are those of `task.vocabulary`. An answer's tokens are fed back with the vocabulary's size
    added, so that the network can tell them from an input's. Nothing marks the end of an input: the
    answer's first token is read from the state after the input's last. So every state on the way
    must hold the answer so far, which favours a few discrete states over a count.
    """

    def __init__(self, vocabulary_size: int, width: int) -> None:
        super().__init__()
        self.vocabulary_size = vocabulary_size
        self.embedding = nn.Embedding(2 * vocabulary_size, EMBEDDING_SIZE)
        self.lstm = nn.LSTM(EMBEDDING_SIZE, width, batch_first=True)
        self.output = nn.Linear(width, vocabulary_size)

    def forward(self, tokens: Tensor) -> Tensor:
        """(batch, length) ids → (batch, length, vocabulary) logits of the token after each."""
        hidden, _ = self.lstm(self.embedding(tokens))
        return self.output(hidden)

    def after_prompts(self, tokens: Tensor, lengths: Tensor) -> tuple[Tensor, Any]:
        packed = nn.utils.rnn.pack_padded_sequence(
            self.embedding(tokens), lengths, batch_first=True, enforce_sorted=False
        )
        _, (hidden, cell) = self.lstm(packed)
        return self.output(hidden[0]), (hidden, cell)

    def after_token(self, token: Tensor, state: Any) -> tuple[Tensor, Any]:
        _, (hidden, cell) = self.lstm(self.embedding(token[:, None]), state)
        return self.output(hidden[0]), (hidden, cell)


class EncodedSplit:
    """A split's examples as token ids, the shortest input first."""

    def __init__(self, task: Task, split: str) -> None:
        self.vocabulary = task.vocabulary
        ids = self.vocabulary.ids
        self.pairs = [(ids(x), ids(y)) for x, y in task.used_examples(split)]
        self.pairs.sort(key=lambda pair: len(pair[0]))
        self.input_lengths = [len(x) for x, _ in self.pairs]
        self.row_lengths = [1 + len(x) + len(y) for x, y in self.pairs]
        self.longest_answer = max(len(y) for _, y in self.pairs)

    def batch(self, chosen: Sequence[int], device: str) -> tuple[Tensor, Tensor]:
        """The (batch, length) tokens of some examples, and the targets: padding within an input."""
        vocabulary = self.vocabulary
        token_rows = []
        target_rows = []
        for i in chosen:
            x, y = self.pairs[i]
            token_rows.append([vocabulary.start, *x, *(token + vocabulary.size for token in y)])
            target_rows.append([vocabulary.pad] * len(x) + [*y, vocabulary.end])
        length = max(map(len, token_rows))
        tokens = padded(token_rows, length, vocabulary.pad)
        targets = padded(target_rows, length, vocabulary.pad)
        return tokens.to(device), targets.to(device)


class LSTM(Model):
    """Adam on cross-entropy, short inputs first, keeping the weights that validate best.

    It is not told an answer's length, and takes inputs of any length.
    """

    name = "lstm"
    options_class = LSTMOptions
    options: LSTMOptions

    @classmethod
    def suits(cls, task: Task) -> bool:
        return task.symbolic

    def validate(self) -> None:
        longest_row = max(self._training.row_lengths)
        fitting = MAX_ACTIVATIONS // (longest_row * self.activations_per_token())
        if self.options.batch_size > fitting:
            raise ValueError(
                f"A batch would need over {4 * MAX_ACTIVATIONS // 10**9} GB. "
                f"Lower batch_size to {fitting:,}, or lower width."
            )

    def activations_per_token(self) -> int:
        """Roughly how many numbers training keeps for one token."""
        return 12 * self.options.width + 3 * self.task.vocabulary.size

    def network(self) -> RecurrentNetwork:
        """An untrained network."""
        return LSTMNetwork(self.task.vocabulary.size, self.options.width)

    def memory(self, rng: np.random.Generator) -> dict[str, Tensor]:
        """What `batch_loss` keeps from one step to the next. It is checkpointed."""
        return {}

    def batch_loss(
        self, network: Any, chosen: list[int], rng: np.random.Generator, memory: dict[str, Tensor]
    ) -> Tensor:
        """The loss on the training examples with these indices."""
        tokens, targets = self._training.batch(chosen, self.options.device)
        return _cross_entropy(network(tokens), targets, "mean")

    def fit(self, seeds: Sequence[int], loop: Loop) -> list[Fit]:
        (seed,) = seeds
        options = self.options
        rng = np.random.default_rng(seed)
        with machine.seeded(seed):
            network = self.network().to(options.device)
        optimizer = torch.optim.AdamW(
            network.parameters(), options.lr, weight_decay=options.weight_decay, fused=True
        )
        validation = EncodedSplit(self.task, "val") if self.task.examples("val") else self._training
        best = on_cpu(network.state_dict())
        memory = self.memory(rng)
        # `recent` holds the losses since the last validation, and the others one value for each.
        log: dict[str, Any] = {"recent": [], "step": [], "loss": [], "val": [], "val_loss": []}

        def batch_loss(step: int) -> Tensor:
            lengths = self._training.input_lengths
            chosen = training_options.similar_batch(options, step, lengths, rng)
            return self.batch_loss(network, chosen, rng, memory)

        def stop(step: int) -> bool:
            if options.patience is None:
                return _solved(log) or _diverged(log)
            stalled = training_options.out_of_patience(options, log["val"], log["val_loss"])
            return stalled or _diverged(log)

        learning_rate = partial(training_options.learning_rate, options)
        trainer = Trainer(optimizer, batch_loss, learning_rate, options.clip)
        state = {"network": network, "rng": rng, "best": best, "log": log, **memory}
        for step, loss in trainer.run(loop, options.steps, stop, **state):
            log["recent"].append(loss)
            if training_options.validation_is_due(options, step):
                exact_match, val_loss = self._validate(network, validation)
                log["step"].append(step + 1)
                log["loss"].append(float(np.mean(log["recent"])))
                log["recent"] = []
                log["val"].append(exact_match)
                log["val_loss"].append(val_loss)
                if _best_step(log) == step + 1:
                    best.update(on_cpu(network.state_dict()))

        details = {
            "parameters": sum(weight.numel() for weight in best.values()),
            "steps_run": max(log["step"], default=0) + len(log["recent"]),
            "best_step": _best_step(log),
        }
        arrays = {name: np.array(log[name]) for name in ("step", "loss", "val", "val_loss")}
        return [Fit(best, details, arrays, _diverged(log))]

    def module(self, weights: Weights) -> RecurrentNetwork:
        with machine.seeded(0):
            network = self.network()
        network.load_state_dict(weights)
        return network.eval()

    def predict(self, weights: Weights, inputs: Sequence[Any]) -> list[Any]:
        network = self.module(weights)
        vocabulary = self.task.vocabulary
        readable = limits.readable(self.name, inputs, partial(limits.unseen_symbol, self.task))
        prompts = [[vocabulary.start, *vocabulary.ids(inputs[i])] for i in readable]
        answers: list[Any] = [None] * len(inputs)
        for chosen in self._passes([len(prompt) for prompt in prompts]):
            most = [self._answer_limit(len(prompts[i]) - 1) for i in chosen]
            with torch.inference_mode():
                rows = network.generate([prompts[i] for i in chosen], most)
            for i, row, limit in zip(chosen, rows, most, strict=True):
                symbols = vocabulary.symbols_of(row)
                if vocabulary.end in row:
                    answers[readable[i]] = self.task.detokenize(symbols)
                elif self._lengths.fit(len(prompts[i]) - 1, limit):
                    answers[readable[i]] = self.task.detokenize([*symbols, limits.UNENDED])
        return answers

    @cached_property
    def _lengths(self) -> limits.Lengths:
        examples = (pair for split in SPLITS for pair in self.task.examples(split))
        return limits.Lengths(self.task, examples)

    @cached_property
    def _training(self) -> EncodedSplit:
        return EncodedSplit(self.task, "train")

    @torch.no_grad()
    def _validate(self, network: RecurrentNetwork, split: EncodedSplit) -> tuple[float, float]:
        """The share of whole answers that are right, and the mean loss of an answer."""
        right = 0
        loss = 0.0
        for chosen in self._passes(split.row_lengths):
            tokens, targets = split.batch(chosen, self.options.device)
            logits = network(tokens)
            # An answer comes out right just when each token is the likeliest after the true ones.
            wrong = (logits.argmax(-1) != targets) & (targets != Vocabulary.pad)
            right += int((~wrong.any(1)).sum())
            loss += _cross_entropy(logits, targets, "sum").item()
        return right / len(split.pairs), loss / len(split.pairs)

    def _passes(self, lengths: list[int]) -> Iterator[list[int]]:
        """The indices of rows with these lengths, in groups of like length that fit in memory."""
        most_tokens = PASS_SIZE // max(self.options.width, self.task.vocabulary.size)
        group: list[int] = []
        for i in sorted(range(len(lengths)), key=lengths.__getitem__):
            if group and (len(group) + 1) * lengths[i] > most_tokens:
                yield group
                group = []
            group.append(i)
        if group:
            yield group

    def _answer_limit(self, length: int) -> int:
        """The most tokens to write for an input of this length. The task's own answers fit."""
        training = self._training
        times_longer = math.ceil((length + 1) / (training.input_lengths[-1] + 1))
        in_proportion = ANSWER_MARGIN * (training.longest_answer + 1) * times_longer
        return max(in_proportion, self._lengths.answer_for(length) + 1)


def _cross_entropy(logits: Tensor, targets: Tensor, reduction: str) -> Tensor:
    return nn.functional.cross_entropy(
        logits.flatten(0, 1), targets.flatten(), ignore_index=Vocabulary.pad, reduction=reduction
    )


def _best_step(log: dict[str, Any]) -> int:
    """The step with the most validation answers right, and of those the lowest loss; or 0."""
    best = training_options.best_validation(log["val"], log["val_loss"])
    return 0 if best is None else log["step"][best]


def _solved(log: dict[str, Any]) -> bool:
    return bool(log["val"]) and log["val"][-1] == 1 and log["val_loss"][-1] < SOLVED_LOSS


def _diverged(log: dict[str, Any]) -> bool:
    latest = log["recent"][-1:] + log["loss"][-1:] + log["val_loss"][-1:]
    return not all(map(math.isfinite, latest))
