"""How Paper II trains a network that reads symbols and writes symbols (A.1.2)."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from iterlib import metrics
from iterlib.models.base import Arrays, Fit, Model, Options, Weights, on_cpu
from iterlib.models.symbolic import limits
from iterlib.models.symbolic.tokenizer import MAX_ANSWER_LENGTH, MAX_LENGTH, PAPER_WIDTH, Tokenizer
from iterlib.models.trainer import Trainer
from iterlib.support import machine
from iterlib.support.loop import Loop
from iterlib.support.options import option
from iterlib.tasks import Task
from iterlib.tasks.base import SPLITS

#: The splits that may shape a network.
KNOWN = ("train", "val")
#: Training keeps about ten copies of each parameter, so this many take 2 GB.
MAX_PARAMETERS = 50_000_000
#: The most numbers that one batch may keep for its backward pass: 8 GB.
MAX_ACTIVATIONS = 2_000_000_000
#: The most tokens in a padded training set.
MAX_TOKENS = 100_000_000
#: One pass of validation or prediction takes at most this many examples, and this many tokens.
PASS_EXAMPLES = 256
PASS_TOKENS = 2**14
#: An answer to an input beyond the training lengths is cut off at this many times the length
#: that the training examples suggest.
ANSWER_MARGIN = 1.25


@dataclass(frozen=True)
class SymbolicOptions(Options):
    """The settings that Paper II's three models share."""

    epochs: int = option(100, "passes over the training set", low=1, high=100_000)
    batch_size: int = option(256, "examples in a step", low=1, high=8192)
    lr: float = option(1e-3, "Adam's learning rate", low=0)
    beta2: float = option(0.999, "Adam's β₂", low=0, high=0.999999)
    eps: float = option(1e-8, "Adam's ε", low=0)
    weight_decay: float = option(0.0, "decoupled weight decay; the paper has none", low=0)
    clip_l1: float = option(0.0, "clip gradients at this L1 norm; 0 does not clip", low=0)
    precision: str = option(
        "float32",
        "of matrix products in training; bfloat16 is faster where the processor has it",
        choices=("float32", "bfloat16"),
    )


class Network(nn.Module, ABC):
    """Token ids in, and token ids out. Answers begin with the start token."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.tokenizer = tokenizer

    @abstractmethod
    def forward(self, inputs: Tensor, answers: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of each real token of `answers`, given those before it, and those tokens."""

    @abstractmethod
    def decode(self, inputs: Tensor, limit: int, way: str) -> Tensor:
        """Up to `limit` tokens for each input, free-running, without the start token."""

    def matches(self, inputs: Tensor, answers: Tensor, ways: Sequence[str]) -> list[Tensor]:
        """For each way of decoding, (batch,) flags: whether it gives each whole answer."""
        wanted = answers[:, 1:]
        unused = wanted == self.tokenizer.pad
        flags = []
        for way in ways:
            given = self.decode(inputs, wanted.shape[1], way)
            flags.append(((given == wanted) | unused).all(1))
        return flags


class Symbolic(Model):
    """Adam on cross-entropy, keeping the epoch with the best validation exact match."""

    options: SymbolicOptions
    threads = None

    @property
    def ways(self) -> tuple[str, ...]:
        """The ways to decode. Each keeps its own best epoch, and the first gives the answers."""
        return ("greedy",)

    @property
    def stops_early(self) -> bool:
        """Whether training ends once each way has had a validation score of 100%."""
        return True

    @property
    def depends_on_padding(self) -> bool:
        """Whether the lengths that texts are padded to change what is trained."""
        return False

    @cached_property
    def revision(self) -> int:  # type: ignore[override]  # a cached property is writable
        """Revision 1 padded to the test's lengths too. It stands wherever that changed nothing."""
        if self.task.fixed_length or not self.depends_on_padding:
            return 1
        now, before = (Tokenizer(self.task, s, **self.notation()) for s in (KNOWN, SPLITS))
        is_same = (now.input_width, now.answer_width) == (before.input_width, before.answer_width)
        return 1 if is_same else 2

    @classmethod
    def suits(cls, task: Task) -> bool:
        return task.symbolic

    @abstractmethod
    def network(self, rng: np.random.Generator) -> Network:
        """An untrained network, whose dropout draws from `rng`."""

    @abstractmethod
    def parameter_count(self) -> int:
        """The size of the network, without making it."""

    @abstractmethod
    def activation_count(self, read: int, written: int) -> int:
        """Roughly how many numbers training keeps for an example of so many tokens."""

    def validate(self) -> None:
        tokenizer = self.tokenizer
        examples = tokenizer.examples("train")
        longest_answer = max(tokenizer.answer_width - 2, tokenizer.lengths.longest_answer)
        if tokenizer.input_width > MAX_LENGTH or longest_answer > MAX_ANSWER_LENGTH:
            raise ValueError(
                f"This model takes inputs of at most {MAX_LENGTH} symbols and answers of at most "
                f"{MAX_ANSWER_LENGTH:,}, and {self.task.name!r} has longer ones. The model 'lstm' "
                "takes those."
            )
        parameters = self.parameter_count()
        if parameters > MAX_PARAMETERS:
            raise ValueError(
                f"This {self.name} would have {parameters:,} parameters, and the limit is "
                f"{MAX_PARAMETERS:,}. Lower width or depth."
            )
        tokens = len(examples) * (tokenizer.input_width + tokenizer.answer_width)
        if tokens > MAX_TOKENS:
            raise ValueError(
                f"The padded training set would have {tokens:,} tokens, and the limit is "
                f"{MAX_TOKENS:,}. Use fewer or shorter examples."
            )
        read = max(len(self.task.tokenize(x)) for x, _ in examples)
        written = max(len(self.task.tokenize(y)) for _, y in examples) + 1
        fitting = MAX_ACTIVATIONS // self.activation_count(read, written)
        if min(self.options.batch_size, len(examples)) > fitting:
            raise ValueError(
                f"A batch would need over {4 * MAX_ACTIVATIONS // 10**9} GB. "
                f"Lower batch_size to {fitting:,}, or lower width or depth."
            )

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """The task's symbols as token ids. A stored run keeps the padding of its revision."""
        splits = SPLITS if self.depends_on_padding and self.revision == 1 else KNOWN
        return Tokenizer(self.task, splits, **self.notation())

    def notation(self) -> dict[str, bool]:
        """The keywords of `Tokenizer` that change how examples are written."""
        return {}

    def learning_rate(self, progress: float) -> float:
        """The rate of the step whose middle lies at this share of the whole training."""
        return self.options.lr

    def trainer(
        self, network: nn.Module, batch: Callable[[int], tuple[Tensor, Tensor]], steps: int
    ) -> Trainer:
        """Adam on the cross-entropy of `batch(step)`, which gives inputs and their answers."""
        optimizer = torch.optim.AdamW(
            network.parameters(),
            lr=self.options.lr,
            betas=(0.9, self.options.beta2),
            eps=self.options.eps,
            weight_decay=self.options.weight_decay,
            fused=True,
        )

        def batch_loss(step: int) -> Tensor:
            with self._precision():
                logits, targets = network(*batch(step))
            return nn.functional.cross_entropy(logits.float(), targets)

        def learning_rate(step: int) -> float:
            return self.learning_rate((step + 0.5) / steps)

        return Trainer(optimizer, batch_loss, learning_rate, self.options.clip_l1, _l1_norm)

    def fit(self, seeds: Sequence[int], loop: Loop) -> list[Fit]:
        (seed,) = seeds
        batch_size = self.options.batch_size
        rng = np.random.default_rng(seed)
        with machine.seeded(seed):
            network = self.network(rng).to(self.options.device)
        inputs, answers = self._tensors("train")
        validation = self._tensors("val") if self.task.examples("val") else (inputs, answers)
        batches = math.ceil(len(inputs) / batch_size)
        order = torch.arange(len(inputs))
        # "losses" has this epoch's steps. "loss" and each way's exact match have a value an epoch.
        log: dict[str, Any] = {"losses": [], "loss": [], **{way: [] for way in self.ways}}
        best = {way: on_cpu(network.state_dict()) for way in self.ways}

        def batch(step: int) -> tuple[Tensor, Tensor]:
            number = step % batches
            if number == 0:
                order.copy_(torch.from_numpy(rng.permutation(len(inputs))))
            chosen = order[number * batch_size : (number + 1) * batch_size]
            return inputs[chosen], answers[chosen]

        def stop(step: int) -> bool:
            perfect = all(1.0 in log[way] for way in self.ways)
            return (perfect and self.stops_early) or _diverged(log)

        steps = self.options.epochs * batches
        state = {"network": network, "rng": rng, "order": order, "log": log, "best": best}
        for step, loss in self.trainer(network, batch, steps).run(loop, steps, stop, **state):
            log["losses"].append(loss)
            if (step + 1) % batches == 0:
                log["loss"].append(float(np.mean(log["losses"])))
                log["losses"] = []
                scores = self._validate(network, *validation)
                for way, score in zip(self.ways, scores, strict=True):
                    if score >= max(log[way], default=0):  # a tie goes to the later epoch
                        best[way] = on_cpu(network.state_dict())
                    log[way].append(score)
        return [self._report(best, log)]

    def curves(self, arrays: Arrays, info: dict[str, Any]) -> Arrays:
        """A point for each epoch."""
        batches = math.ceil(info["metrics"]["train"]["count"] / self.options.batch_size)
        epochs = np.arange(1, len(arrays["loss"]) + 1)
        val = arrays[f"val_{self.ways[0]}"]
        return {"step": epochs * batches, "loss": arrays["loss"], "val": val}

    def module(self, weights: Weights) -> Network:
        """The network that gives the answers. Its `tokenizer` turns texts into its token ids."""
        return self._trained(weights, self.ways[0])

    def predict(self, weights: Weights, inputs: Sequence[Any]) -> list[Any]:
        return self.decode(weights, inputs, self.ways[0])

    def decode(self, weights: Weights, inputs: Sequence[Any], way: str) -> list[Any]:
        """Answer inputs in one of `ways`, from that way's best epoch."""
        texts = self.written(weights, inputs, way)
        if self.tokenizer.write_trace:
            return [None if text is None else self.tokenizer.steps(text)[-1] for text in texts]
        return texts

    def written(self, weights: Weights, inputs: Sequence[Any], way: str) -> list[Any]:
        """All that the network writes for each input: its answer, or a trace that ends in it.

        It is None for an input that the network cannot read, or whose answer may be cut off.
        """
        network = self._trained(weights, way)
        # Inputs are grouped by padded width, so that no answer depends on its neighbours.
        groups = defaultdict(list)
        lengths = [len(self.task.tokenize(x)) for x in inputs]
        for i in limits.readable(self.name, inputs, self._obstacle):
            groups[self._group_width(lengths[i], way)].append(i)
        answers: list[Any] = [None] * len(inputs)
        for width, members in groups.items():
            limit = self.answer_limit(width)
            size = self.pass_size(width, limit)
            for start in range(0, len(members), size):
                chosen = members[start : start + size]
                with torch.inference_mode():
                    tokens = self.tokenizer.inputs([inputs[i] for i in chosen])
                    rows = network.decode(tokens, limit, way).tolist()
                for i, row in zip(chosen, rows, strict=True):
                    if self.tokenizer.end in row or self.tokenizer.lengths.fit(lengths[i], limit):
                        answers[i] = self.tokenizer.text(row)
        return answers

    def pass_size(self, read: int, written: int) -> int:
        """Examples in one pass of validation or prediction: fewer where they have many tokens."""
        return max(1, min(PASS_EXAMPLES, PASS_TOKENS // max(read, written)))

    @property
    def most_symbols(self) -> int:
        """The length of the longest input that the network can read."""
        return MAX_LENGTH

    def answer_limit(self, width: int) -> int:
        """The most tokens to write for inputs of up to `width` tokens. The task's answers fit."""
        lengths = self.tokenizer.lengths
        if self.tokenizer.write_trace:
            # Steps grow in number and in length, so a trace grows with the square of its input.
            growth = max(1, width / max(1, lengths.longest_input)) ** 2
            limit = math.ceil(ANSWER_MARGIN * growth * (lengths.longest_answer + 1))
            return min(limit, MAX_ANSWER_LENGTH + 1)
        if not self.task.by_length:
            beyond = max(0, width - max(PAPER_WIDTH, lengths.longest_input))
            return max(PAPER_WIDTH - 1, lengths.longest_answer + 1) + beyond
        usual_width = self.tokenizer.input_width
        limit = self.tokenizer.answer_width - 1
        if width > usual_width:
            limit = math.ceil(ANSWER_MARGIN * limit * width / usual_width)
        # One long term beside a short one has an answer nearly as long as the whole input.
        return max(limit, width, lengths.answer_for(width) + 1)

    def _group_width(self, length: int, way: str) -> int:
        """The most tokens of the inputs that are answered together with one of this length."""
        usual = self.tokenizer.input_width
        if self.task.by_length and way != "unmasked":
            # Further padding changes no answer here, and a pass for each length would be slow.
            return usual * max(1, math.ceil(length / usual))
        return max(usual, length)

    def _obstacle(self, x: Any) -> str:
        """Why the network cannot read an input; "" if it can."""
        length = len(self.task.tokenize(x))
        if length > self.most_symbols:
            return f"it has {length:,} symbols, and the network reads {self.most_symbols:,} at most"
        return limits.unseen_symbol(self.task, x)

    def _trained(self, weights: Weights, way: str) -> Network:
        """The network of a way's best epoch, on the CPU and with dropout off."""
        prefix = f"{way}/"
        kept = {
            name.removeprefix(prefix): weight
            for name, weight in weights.items()
            if name.startswith(prefix)
        }
        if not kept:
            raise ValueError(f"These weights hold no best epoch for the way {way!r}.")
        with machine.seeded(0):
            network = self.network(np.random.default_rng(0))
        network.load_state_dict(kept)
        return network.eval()

    def _precision(self) -> torch.autocast:
        device = torch.device(self.options.device).type
        return torch.autocast(device, torch.bfloat16, enabled=self.options.precision == "bfloat16")

    def _tensors(self, split: str) -> tuple[Tensor, Tensor]:
        """A split's inputs and its answers, as padded ids on the training device."""
        inputs, answers = zip(*self.tokenizer.examples(split), strict=True)
        device = self.options.device
        tokenizer = self.tokenizer
        return tokenizer.inputs(inputs).to(device), tokenizer.answers(answers).to(device)

    @torch.no_grad()
    def _validate(self, network: Network, inputs: Tensor, answers: Tensor) -> list[float]:
        """For each way of decoding, the share of whole answers that it gets right."""
        network.eval()
        size = self.pass_size(inputs.shape[1], answers.shape[1])
        right = [0] * len(self.ways)
        with self._precision():
            for x, y in zip(inputs.split(size), answers.split(size), strict=True):
                for i, flags in enumerate(network.matches(x, y, self.ways)):
                    right[i] += int(flags.sum())
        network.train()
        return [count / len(inputs) for count in right]

    def _report(self, best: dict[str, Weights], log: dict[str, Any]) -> Fit:
        weights = {
            f"{way}/{name}": weight for way in self.ways for name, weight in best[way].items()
        }
        details: dict[str, Any] = {
            "parameters": sum(weight.numel() for weight in best[self.ways[0]].values()),
            "epochs_run": len(log["loss"]),
            "ways": {},
        }
        arrays = {"loss": np.array(log["loss"])}
        for way in self.ways:
            scores = log[way]
            entry: dict[str, Any] = {}
            if scores:
                ranked = [(score, epoch) for epoch, score in enumerate(scores, start=1)]
                _, entry["best_epoch"] = max(ranked)
            if way != self.ways[0]:  # the first way's scores are the run's own metrics
                decode = partial(self.decode, weights, way=way)
                entry["metrics"] = metrics.evaluate(self.task, decode, ("val", "test"))
            details["ways"][way] = entry
            arrays[f"val_{way}"] = np.array(scores)
        return Fit(weights, details, arrays, _diverged(log))


def _l1_norm(gradients: list[Tensor]) -> Tensor:
    return torch.stack([gradient.abs().sum() for gradient in gradients]).sum()


def _diverged(log: dict[str, Any]) -> bool:
    latest = log["losses"][-1:] + log["loss"][-1:]
    return not all(map(math.isfinite, latest))
