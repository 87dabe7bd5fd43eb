"""Equations 4 to 6 over all steps and seeds, with a backward pass of their own.

This is where training spends its time. Autograd would allocate and record some forty tensors
a step; here each step writes into buffers that last the whole run.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from iterlib.models.stacked import Layer

_aten = torch.ops.aten

#: Each activation, free to overwrite its input z, and its backward pass from (gradient, z, output).
_ACTIVATIONS: dict[str, tuple[Callable[[Tensor], Tensor], Callable[..., Tensor]]] = {
    "logistic": (torch.sigmoid_, lambda g, z, a: _aten.sigmoid_backward.default(g, a)),
    "relu": (torch.relu_, lambda g, z, a: _aten.threshold_backward.default(g, a, 0)),
    "gelu": (torch.nn.functional.gelu, lambda g, z, a: _aten.gelu_backward.default(g, z)),
}


class Unroll:
    """Runs the cell f from s = 0 and h = 0, and gives the learned update of s at every step."""

    def __init__(self, activation: str, rho: float | None = None) -> None:
        self.activation, self.rho = activation, rho
        self.buffers: list[Tensor] = []

    def __call__(
        self, cell: Sequence[Layer], clock: Tensor, gates: Tensor, terms: Tensor | None = None
    ) -> Tensor:
        """Δs, or the residual r where `rho` is set, of shape (steps, seeds, batch).

        Args:
            cell: The layers of f. The first reads [s, h, clock], and its bias holds the
                context's share, which is the same at every step.
            clock: k, and p if it is used, of shape (steps, seeds, batch, 1 or 2).
            gates: α, of shape (steps, seeds, batch).
            terms: The assisted variant's term(k), of the same shape.
        """
        if self.activation == "tanh":
            cell = _as_logistic(cell)
        parameters = [part for layer in cell for part in layer]
        return _Steps.apply(self, clock, gates[..., None], terms, *parameters)

    def room(self, like: Tensor, sizes: Sequence[int]) -> list[Tensor]:
        """A buffer for each size, of shape (steps, seeds, batch, size)."""
        shapes = [(*like.shape[:3], size) for size in sizes]
        if [b.shape for b in self.buffers] != shapes:
            self.buffers = [like.new_empty(shape) for shape in shapes]
        return self.buffers


def _as_logistic(cell: Sequence[Layer]) -> list[Layer]:
    """The same tanh network in terms of σ, by tanh z = 2σ(2z) − 1. Torch's σ is much faster."""
    rewritten = []
    for i, (weight, bias) in enumerate(cell):
        if i > 0:
            weight, bias = 2 * weight, bias - weight.sum(1, keepdim=True)
        rewritten.append((2 * weight, 2 * bias) if i < len(cell) - 1 else (weight, bias))
    return rewritten


class _Steps(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        unroll: Unroll,
        clock: Tensor,
        gates: Tensor,
        terms: Tensor | None,
        *parameters: Tensor,
    ) -> Tensor:
        weights, biases = parameters[::2], parameters[1::2]
        activate, ctx.through = _ACTIVATIONS.get(unroll.activation, _ACTIVATIONS["logistic"])
        size = weights[-1].shape[-1]
        inputs, *sums = unroll.room(gates, [weights[0].shape[1], *(w.shape[2] for w in weights)])
        inputs[0, ..., :size] = 0  # equation 2
        inputs[..., size:] = clock  # equation 4: u = [s, h, k, p]
        states = inputs[..., :size].unbind()
        ctx.tape, ctx.rho = [], unroll.rho
        for t, (gate, u, *outputs) in enumerate(zip(gates, inputs, *sums, strict=True)):
            seen = [u]
            for weight, bias, z in zip(weights, biases, outputs, strict=True):  # equation 5
                torch.baddbmm(bias, seen[-1], weight, out=z)
                if z is not outputs[-1]:
                    seen.append(activate(z))
            ctx.tape.append((gate, seen, outputs))
            update = outputs[-1]
            if terms is not None:  # equations 9 and 10
                update[..., 0].tanh_().mul_(ctx.rho)
                update = torch.cat([update[..., :1] + terms[t, ..., None], update[..., 1:]], -1)
            if t + 1 < len(states):  # equation 6
                torch.addcmul(states[t], gate, update, out=states[t + 1])
        # Saving `inputs` makes autograd refuse a backward pass after the buffers were reused.
        ctx.save_for_backward(inputs, *parameters)
        return sums[-1][..., 0].clone()

    @staticmethod
    def backward(ctx: Any, *given: Tensor) -> tuple[Tensor | None, ...]:
        _, *parameters = ctx.saved_tensors
        weights, biases = parameters[::2], parameters[1::2]
        last = ctx.tape[-1][2]
        d_state = torch.zeros_like(last[-1])
        d_weights = [torch.zeros_like(w) for w in weights]
        d_biases = [torch.zeros_like(z) for z in last]
        # Of the first layer's inputs, only s and h carry a gradient back.
        backs = [w.mT.contiguous() for w in (weights[0][:, : d_state.shape[-1]], *weights[1:])]
        for d_update, (gate, seen, outputs) in zip(
            given[0].unbind()[::-1], ctx.tape[::-1], strict=True
        ):
            d = gate * d_state
            d_accumulator = d[..., 0].add_(d_update)
            if ctx.rho is not None:  # r = ρ tanh z has the slope ρ − r²/ρ
                d_accumulator.mul_(ctx.rho and ctx.rho - outputs[-1][..., 0].square() / ctx.rho)
            for i in reversed(range(len(weights))):
                d_weights[i].baddbmm_(seen[i].mT, d)
                d_biases[i].add_(d)
                if i > 0:
                    d = ctx.through(torch.bmm(d, backs[i]), outputs[i - 1], seen[i])
            d_state.baddbmm_(d, backs[0])
        d_biases = [d.sum_to_size(b.shape) for d, b in zip(d_biases, biases, strict=True)]
        return (
            None,
            None,
            None,
            None,
            *(d for pair in zip(d_weights, d_biases, strict=True) for d in pair),
        )
