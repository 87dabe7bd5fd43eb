"""Two layers that compute what torch's own do, in less time on a CPU."""

import numpy as np
import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """Dropout from a generator of its own, at 16 random bits an entry.

    Torch's CPU dropout draws a double for each entry, which is a fifth of a Transformer's step.
    """

    def __init__(self, rate: float, rng: np.random.Generator) -> None:
        super().__init__()
        self.rng = rng
        self.cut = round(rate * 2**16)
        self.scale = 2**16 / (2**16 - self.cut)

    def forward(self, x: Tensor, residual: Tensor | None = None) -> Tensor:
        """dropout(x), or residual + dropout(x)."""
        if not self.training or not self.cut:
            return x if residual is None else residual + x
        bits = self.rng.bit_generator.random_raw(x.numel() // 4 + 1).view(np.uint16)
        keep = torch.from_numpy((bits[: x.numel()] >= self.cut).view(np.uint8)).view(x.shape)
        kept = x * keep.to(x.device, x.dtype)
        return kept * self.scale if residual is None else residual.add(kept, alpha=self.scale)


class Packing:
    """Moves a batch between its padded form and one row for each real token."""

    def __init__(self, real: Tensor) -> None:
        self.real = real
        self.index = None if real.all() else real.flatten().nonzero()[:, 0]

    def pack(self, padded: Tensor) -> Tensor:
        """(batch, length, …) → (tokens, …)."""
        rows = padded.flatten(0, 1)
        return rows if self.index is None else rows.index_select(0, self.index)

    def pad(self, rows: Tensor) -> Tensor:
        """(tokens, features) → (batch, length, features), with zeros for padding."""
        if self.index is not None:
            rows = rows.new_zeros(self.real.numel(), rows.shape[1]).index_copy_(0, self.index, rows)
        return rows.unflatten(0, self.real.shape)
