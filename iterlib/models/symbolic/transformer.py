"""Paper II's encoder-decoder Transformer (A.1.5)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from iterlib.models.symbolic import places
from iterlib.models.symbolic.base import Network, Symbolic, SymbolicOptions
from iterlib.models.symbolic.layers import Dropout, Packing, linear
from iterlib.models.symbolic.tokenizer import Tokenizer
from iterlib.models.trainer import cosine
from iterlib.support.options import no_effect, option
from iterlib.tasks import Task
from iterlib.tasks.addition import Addition

#: The most attention scores of one layer, in one pass of validation or prediction: 64 MB.
PASS_SCORES = 2**24
#: Beyond this many keys, torch's own attention predicts faster than ours.
LONG = 64
#: With `places`, this many numbers of one text are told apart. Later ones look like the last.
MAX_FIELDS = 128
#: The share of training over which the schedule "cosine" raises the learning rate from 0.
WARM_UP = 0.05


@dataclass(frozen=True)
class TransformerOptions(SymbolicOptions):
    """The paper's settings, and those that only the authors' code gives. Ours come last."""

    lr: float = option(1e-4, "Adam's learning rate", low=0)
    beta2: float = option(0.98, "Adam's β₂", low=0, high=0.999999)
    eps: float = option(1e-9, "Adam's ε", low=0)
    clip_l1: float = option(0.1, "clip gradients at this L1 norm; 0 does not clip", low=0)
    width: int = option(256, "size of a token's vector", low=2, high=1024)
    depth: int = option(3, "layers in the encoder, and in the decoder", low=1, high=12)
    heads: int = option(8, "attention heads", low=1, high=64)
    feedforward: int = option(256, "hidden units of a feed-forward block", low=1, high=4096)
    dropout: float = option(0.1, "dropout rate", low=0, high=0.99)
    always_mask: bool = option(False, "mask the input's padding in decoding, as in training")
    schedule: str = option(
        "constant",
        "of the learning rate; cosine warms up, and then falls to 0",
        choices=("constant", "cosine"),
    )
    stop_early: bool = option(True, "end training at a validation score of 100%")
    reverse_digits: bool = option(False, "read and write each number from its last digit")
    places: bool = option(False, "tell each digit its place in its number, and not in the text")
    max_offset: int = option(100, "most that training adds to the places", low=0, high=10_000)
    aligned: bool = option(False, "show each digit only the input's digits of the same place")
    write_trace: bool = option(False, "write the steps of task.trace, which end in the answer")


@dataclass(frozen=True)
class Encoded:
    """What the decoder has of a batch of inputs."""

    #: Each decoder layer's keys and values, as (batch, length, 2 × width).
    memories: list[Tensor]
    #: (batch, 1, 1, length): false for the padding that is masked.
    visible: Tensor
    #: (batch, length): each digit's place in its number.
    places: Tensor
    #: (batch, 1): what is added to every place of an example.
    offsets: Tensor

    def rows(self, chosen: Tensor) -> "Encoded":
        """The same, for some of the inputs."""
        memories = [memory[chosen] for memory in self.memories]
        return Encoded(memories, self.visible[chosen], self.places[chosen], self.offsets[chosen])


class TransformerNetwork(Network):
    """The weights and the mathematics of `nn.Transformer`, computed on real tokens alone."""

    def __init__(
        self, tokenizer: Tokenizer, options: TransformerOptions, rng: np.random.Generator
    ) -> None:
        super().__init__(tokenizer)
        self.width = options.width
        self.heads = options.heads
        self.core = nn.Transformer(
            d_model=options.width,
            nhead=options.heads,
            num_encoder_layers=options.depth,
            num_decoder_layers=options.depth,
            dim_feedforward=options.feedforward,
            dropout=options.dropout,
            batch_first=True,
        )
        self.input_embedding = nn.Embedding(tokenizer.size, options.width)
        self.answer_embedding = nn.Embedding(tokenizer.size, options.width)
        self.output = nn.Linear(options.width, tokenizer.size)
        self.dropout = Dropout(options.dropout, rng)
        self.options = options
        self.rng = rng
        self.is_digit: Tensor
        is_digit = torch.tensor([symbol in tokenizer.digits for symbol in tokenizer.symbols])
        self.register_buffer("is_digit", is_digit, persistent=False)
        if options.places:
            self.place_embedding = nn.Embedding(_place_count(tokenizer, options), options.width)
            self.field_embedding = nn.Embedding(MAX_FIELDS, options.width)
        for parameter in self.parameters():
            if parameter.dim() > 1:
                nn.init.xavier_uniform_(parameter)

    def forward(self, inputs: Tensor, answers: Tensor) -> tuple[Tensor, Tensor]:
        logits, targets, packing = self._teacher_forced(inputs, answers, "masked")
        return logits, packing.pack(targets)

    def matches(self, inputs: Tensor, answers: Tensor, ways: Sequence[str]) -> list[Tensor]:
        first = self._all_right(inputs, answers, ways[0])
        flags = [first]
        padded = inputs[:, -1] == self.tokenizer.pad  # the ways agree on every other input
        for way in ways[1:]:
            right = first.clone()
            if padded.any():
                right[padded] = self._all_right(inputs[padded], answers[padded], way)
            flags.append(right)
        return flags

    def decode(self, inputs: Tensor, limit: int, way: str) -> Tensor:
        source = self._encode(inputs, way)
        tokens = inputs.new_full((len(inputs), limit + 1), self.tokenizer.end)
        tokens[:, 0] = self.tokenizer.start
        live = torch.arange(len(inputs), device=inputs.device)  # the rows that have not ended
        past: list[Tensor] = []
        for position in range(limit):
            packing = Packing(torch.ones_like(live[:, None], dtype=torch.bool))
            logits, past = self._decode(tokens[live, : position + 1], packing, source, past)
            chosen = logits.argmax(-1)
            tokens[live, position + 1] = chosen
            going = chosen != self.tokenizer.end
            if not going.any():
                break
            if not going.all():
                live = live[going]
                source = source.rows(going)
                past = [seen[going] for seen in past]
        return tokens[:, 1:]

    def _all_right(self, inputs: Tensor, answers: Tensor, way: str) -> Tensor:
        """(batch,) flags: whether greedy decoding would give each whole answer.

        It does just when each token is the likeliest after the true ones, so one pass decides.
        """
        logits, targets, packing = self._teacher_forced(inputs, answers, way)
        wrong = logits.argmax(-1) != packing.pack(targets)
        return ~packing.pad(wrong[:, None]).flatten(1).any(1)

    def _teacher_forced(
        self, inputs: Tensor, answers: Tensor, way: str
    ) -> tuple[Tensor, Tensor, Packing]:
        """The logits after each true token, the padded targets, and the packing of those."""
        real = answers[:, 1:] != self.tokenizer.pad
        length = int(real.sum(1).max())
        packing = Packing(real[:, :length])
        source = self._encode(inputs, way)
        logits, _ = self._decode(answers[:, :length], packing, source, past=[])
        return logits, answers[:, 1 : length + 1], packing

    def _encode(self, inputs: Tensor, way: str) -> Encoded:
        if way == "masked":
            longest = int((inputs != self.tokenizer.pad).sum(1).max())
            inputs = inputs[:, : max(1, longest)]
            real = inputs != self.tokenizer.pad
            real[:, 0] = True  # attention needs a token, so an empty input keeps one of padding
        else:
            real = torch.ones_like(inputs, dtype=torch.bool)
        packing = Packing(real)
        visible = real[:, None, None, :]
        input_places = places.places(self.is_digit[inputs])
        readable = self._readable(visible, input_places, input_places)
        offsets = self._offsets(inputs)
        x = self._embed(self.input_embedding, inputs, packing, offsets, first=0)
        for layer in self.core.encoder.layers:
            queries, seen = self._project(layer.self_attn, x, packing)
            mixed = packing.pack(self._attend(queries, seen, readable))
            x = layer.norm1(self.dropout(_through(layer.self_attn.out_proj, mixed), residual=x))
            x = layer.norm2(self.dropout(self._feedforward(layer, x), residual=x))
        x = self.core.encoder.norm(x)
        memories = []
        for layer in self.core.decoder.layers:
            # A projection's first `width` rows give the queries, and the rest keys and values.
            cross = layer.multihead_attn
            weight = cross.in_proj_weight[self.width :]
            memories.append(linear(x, weight, cross.in_proj_bias[self.width :]))
        return Encoded([packing.pad(memory) for memory in memories], visible, input_places, offsets)

    def _decode(
        self, tokens: Tensor, packing: Packing, source: Encoded, past: list[Tensor]
    ) -> tuple[Tensor, list[Tensor]]:
        """The logits after each real token that is not in `past`, and `past` with these added.

        `past` holds each layer's keys and values of the earlier tokens, and is empty at the start.
        """
        earlier = past[0].shape[1] if past else 0
        new = tokens.shape[1] - earlier
        causal = torch.ones(new, earlier + new, dtype=torch.bool, device=tokens.device)
        causal = causal.tril(earlier)
        next_places = places.places(self.is_digit[tokens])[:, earlier:] + 1
        readable = self._readable(source.visible, next_places, source.places)
        x = self._embed(self.answer_embedding, tokens, packing, source.offsets, first=earlier)
        extended = []
        for i, layer in enumerate(self.core.decoder.layers):
            queries, seen = self._project(layer.self_attn, x, packing)
            if past:
                seen = torch.cat([past[i], seen], 1)
            extended.append(seen)
            mixed = packing.pack(self._attend(queries, seen, causal))
            x = layer.norm1(self.dropout(_through(layer.self_attn.out_proj, mixed), residual=x))

            cross = layer.multihead_attn
            weight = cross.in_proj_weight[: self.width]
            queries = packing.pad(linear(x, weight, cross.in_proj_bias[: self.width]))
            mixed = packing.pack(self._attend(queries, source.memories[i], readable))
            x = layer.norm2(self.dropout(_through(cross.out_proj, mixed), residual=x))

            x = layer.norm3(self.dropout(self._feedforward(layer, x), residual=x))
        return self.output(self.core.decoder.norm(x)), extended

    def _readable(self, visible: Tensor, wanted: Tensor, input_places: Tensor) -> Tensor:
        """The input's tokens that each query may see: with `aligned`, its `wanted` place alone."""
        if self.options.aligned:
            return visible & places.in_column(wanted, input_places)
        return visible

    def _offsets(self, inputs: Tensor) -> Tensor:
        """(batch, 1): a random offset for each example in training, and 0 in prediction."""
        if self.options.places and self.training:
            drawn = self.rng.integers(self.options.max_offset + 1, size=(len(inputs), 1))
            return torch.from_numpy(drawn).to(inputs.device)
        return torch.zeros_like(inputs[:, :1])

    def _embed(
        self, table: nn.Embedding, tokens: Tensor, packing: Packing, offsets: Tensor, first: int
    ) -> Tensor:
        """(real tokens, width) vectors of the tokens from `first` on, with their positions."""
        if self.options.places:
            is_digit = self.is_digit[tokens]
            place = places.places(is_digit)[:, first:] + offsets
            field = places.fields(is_digit)[:, first:]
            positions = _look_up(self.place_embedding, place) * math.sqrt(self.width)
            positions = positions + _look_up(self.field_embedding, field)
        else:
            positions = self._sinusoids(first, tokens.shape[1], tokens.device)
        vectors = table(tokens[:, first:]) * math.sqrt(self.width) + positions
        return self.dropout(packing.pack(vectors))

    def _sinusoids(self, first: int, end: int, device: torch.device) -> Tensor:
        """(end − first, width): the paper's vectors for those positions in the text."""
        rates = 10_000 ** (-torch.arange(0, self.width, 2, device=device) / self.width)
        angles = torch.arange(first, end, device=device)[:, None] * rates
        return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)

    def _project(self, attention: Any, x: Tensor, packing: Packing) -> tuple[Tensor, Tensor]:
        """The padded queries of self-attention, and its keys and values side by side."""
        projected = packing.pad(linear(x, attention.in_proj_weight, attention.in_proj_bias))
        queries, keys_and_values = projected.split([self.width, 2 * self.width], -1)
        return queries, keys_and_values

    def _attend(self, queries: Tensor, keys_and_values: Tensor, visible: Tensor) -> Tensor:
        """(batch, queries, width): each head's mixture of the values that a query may see."""
        queries = self._by_head(queries)
        keys, values = map(self._by_head, keys_and_values.chunk(2, -1))
        if not self.training and keys.shape[2] > LONG:
            mixed = nn.functional.scaled_dot_product_attention(queries, keys, values, visible)
            return mixed.transpose(1, 2).flatten(2)
        scores = (queries @ keys.mT).float() / math.sqrt(queries.shape[-1])
        # Torch's softmax along a short last axis is not vectorised, so the keys go first.
        scores = scores.masked_fill(~visible, -math.inf).movedim(-1, 0).contiguous()
        shares = self.dropout(scores.softmax(0)).movedim(0, -1)
        mixed = shares.to(values.dtype, memory_format=torch.contiguous_format) @ values
        return mixed.transpose(1, 2).flatten(2)

    def _by_head(self, x: Tensor) -> Tensor:
        """(batch, length, width) → (batch, heads, length, width / heads)."""
        return x.unflatten(-1, (self.heads, -1)).transpose(1, 2)

    def _feedforward(self, layer: Any, x: Tensor) -> Tensor:
        hidden = self.dropout(_through(layer.linear1, x).relu())
        return _through(layer.linear2, hidden)


def _place_count(tokenizer: Tokenizer, options: TransformerOptions) -> int:
    """The rows of the table of places: enough for any that training can meet."""
    return options.max_offset + max(tokenizer.input_width, tokenizer.answer_width) + 1


def _look_up(table: nn.Embedding, rows: Tensor) -> Tensor:
    """The vectors of some rows. One beyond the table takes the last."""
    return table(rows.clamp(max=table.num_embeddings - 1))


def _through(layer: nn.Linear, x: Tensor) -> Tensor:
    return linear(x, layer.weight, layer.bias)


class Transformer(Symbolic):
    """Training masks the input's padding. The authors' decoding does not; "masked" does."""

    name = "transformer"
    options_class = TransformerOptions
    options: TransformerOptions

    @property
    def ways(self) -> tuple[str, ...]:
        if self.options.always_mask:
            return ("masked",)
        return ("unmasked", "masked")

    @property
    def stops_early(self) -> bool:
        return self.options.stop_early

    @property
    def depends_on_padding(self) -> bool:
        # On a task by length, no revision has padded to the test's lengths.
        reads_padding = self.options.places or not self.options.always_mask
        return reads_padding and not self.task.by_length

    @classmethod
    def defaults(cls, task: Task) -> dict[str, Any]:
        # A short input is mostly padding, which would swamp a decoder that never saw any. Only
        # Paper II's own experiment leaves it unmasked, as its authors' code does.
        is_the_papers = isinstance(task, Addition) and not task.by_length
        return {"always_mask": not is_the_papers}

    def validate(self) -> None:
        width = self.options.width
        heads = self.options.heads
        if width % heads or width % 2:
            raise ValueError(f"width must be even and a multiple of heads ({heads}); got {width}.")
        if "max_offset" in self.chosen and not self.options.places:
            no_effect("max_offset", "it is added to places, and places is off")
        for name in ("reverse_digits", "places", "aligned"):
            if getattr(self.options, name) and not self.tokenizer.digits:
                raise ValueError(f"{name} needs numbers, and {self.task.name!r} has no digits.")
        super().validate()

    def notation(self) -> dict[str, bool]:
        options = self.options
        return {"reverse_digits": options.reverse_digits, "write_trace": options.write_trace}

    def learning_rate(self, progress: float) -> float:
        if self.options.schedule == "constant":
            return self.options.lr
        rise = min(1, progress / WARM_UP)
        return self.options.lr * rise * cosine(progress)

    def parameter_count(self) -> int:
        width = self.options.width
        hidden = self.options.feedforward
        attention = 4 * width * (width + 1)
        feedforward = 2 * width * hidden + width + hidden
        norm = 2 * width
        encoder_layer = attention + feedforward + 2 * norm
        decoder_layer = 2 * attention + feedforward + 3 * norm
        embedding = self.tokenizer.size * width
        output = self.tokenizer.size * (width + 1)
        positions = 0
        if self.options.places:
            positions = (_place_count(self.tokenizer, self.options) + MAX_FIELDS) * width
        layers = self.options.depth * (encoder_layer + decoder_layer)
        return layers + 2 * (norm + embedding) + output + positions

    def activation_count(self, read: int, written: int) -> int:
        options = self.options
        tokens = read + written
        vectors = tokens * (16 * options.width + 3 * options.feedforward)
        scores = 3 * options.heads * tokens**2
        return options.depth * (vectors + scores) + 3 * written * self.tokenizer.size

    def pass_size(self, read: int, written: int) -> int:
        fitting = PASS_SCORES // (self.options.heads * read**2)
        return max(1, min(fitting, super().pass_size(read, written)))

    def network(self, rng: np.random.Generator) -> Network:
        return TransformerNetwork(self.tokenizer, self.options, rng)
