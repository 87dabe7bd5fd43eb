"""Multiplication, written in symbols (Paper II, §3.4)."""

from dataclasses import dataclass

from iterlib.tasks.arithmetic import Arithmetic, Terms


@dataclass(frozen=True)
class Multiplication(Arithmetic):
    """The input "123*456=" gives "56088"."""

    name = "multiplication"
    operator = "*"

    def compute(self, terms: Terms) -> str:
        return self.write(terms[0] * terms[1])
