"""The optimiser Muon (Jordan et al., 2024), in full precision.

`torch.optim.Muon` computes in bfloat16, which many processors do very slowly, and takes no biases.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9
#: The authors' polynomial, which pushes singular values towards 1, and how often it is applied.
POLYNOMIAL = (3.4445, -4.775, 2.0315)
ITERATIONS = 5


class Muon(torch.optim.Optimizer):
    """Nesterov momentum, with a step of about the same size in each of a matrix's directions."""

    def __init__(self, parameters: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 1 - MOMENTUM)
                direction = torch.atleast_2d(weight.grad.lerp(momentum, MOMENTUM))
                weight *= 1 - group["lr"] * group["weight_decay"]
                weight -= group["lr"] * orthogonalised(direction).view_as(weight)


def orthogonalised(matrix: Tensor) -> Tensor:
    """A matrix with the same singular vectors, whose singular values are near 1."""
    rows, columns = matrix.shape
    if rows > columns:  # the transpose has the smaller Gram matrix
        return orthogonalised(matrix.T).T
    a, b, c = POLYNOMIAL
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        matrix = a * matrix + (b * gram + c * gram @ gram) @ matrix
    return matrix
