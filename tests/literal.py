"""Paper I's equations, transcribed one line each, with stock torch modules and autograd.

The tests hold the library to this, and the benchmark times the library against it.
"""

import torch
from torch import nn

ACTIVATIONS = {"tanh": nn.Tanh, "gelu": nn.GELU, "relu": nn.ReLU}


def network(weights, name, activation):
    modules = []
    while f"{name}.{len(modules) // 2}.weight" in weights:
        weight, bias = (weights[f"{name}.{len(modules) // 2}.{p}"] for p in ("weight", "bias"))
        linear = nn.Linear(1, 1)
        linear.weight = nn.Parameter(weight.detach().T.clone(memory_format=torch.contiguous_format))
        linear.bias = nn.Parameter(bias.detach()[0].clone())
        modules += [linear, ACTIVATIONS[activation]()]
    return nn.Sequential(*modules[:-1])


class LiteralCell(nn.Module):
    def __init__(self, weights, options):
        super().__init__()
        self.o = options
        self.rho = getattr(options, "rho", None)
        self.simplified = getattr(options, "simplified", False)
        self.ctx = network(weights, "context", options.activation)
        self.f = network(weights, "cell", options.activation)

    def step(self, k, s, h, c, T):
        alpha = torch.sigmoid(self.o.beta * (T - k))  # (3)
        u = [alpha] if self.simplified else [k, s, h, c]  # (4)
        if self.o.use_prog:
            u.append(k / (T + 1e-6))
        out = self.f(torch.cat(u, 1))  # (5)
        ds, dh = out[:, :1], out[:, 1:]
        if self.rho is None:
            s = s + alpha * ds  # (6)
        else:
            ds = self.rho * torch.tanh(ds)  # (9)
            s = s + alpha * (torch.log(k + 1) + ds)  # (8), (10)
        if not self.simplified:
            h = h + alpha * dh  # (6)
        return k + alpha, s, h, alpha, ds  # (7)

    def forward(self, x, T, tmax):
        c = self.ctx(x / self.o.input_scale)  # (1)
        k, s, h = (x.new_zeros(len(x), n) for n in (1, 1, self.o.scratchpad_size))  # (2)
        P = energy = 0
        for _ in range(tmax):
            k, s, h, alpha, ds = self.step(k, s, h, c, T)
            P = P + alpha  # (11)
            energy = energy + ds**2
        return s, P, energy

    def loss(self, x, y, steps):
        o = self.o
        T = steps.clamp(max=o.tmax)  # (16), (17)
        prediction, P, energy = self(x, T, o.tmax)
        out = nn.functional.mse_loss(prediction, y)  # (12)
        step = nn.functional.mse_loss(P, T)  # (13)
        update = energy.mean() / o.tmax  # (14)
        return o.w_y * out + o.w_s * step + o.w_u * update  # (15)


def tensors(task, split, dtype=torch.float64):
    """x, y and the unclipped step counts, with a row for each example."""
    inputs, answers = zip(*task.examples(split), strict=True)
    columns = inputs, answers, [task.steps(x) for x in inputs]
    return [torch.tensor(column, dtype=dtype).reshape(len(inputs), -1) for column in columns]
