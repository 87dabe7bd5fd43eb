"""How strings become columns of symbols, and back, as read off the training examples.

Given: the terms line up at their right ends, and are read from there. Inferred: which symbols
only separate the terms, which symbol fills out a short term, and how an answer is trimmed.
"""

import itertools
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

#: The symbol of an empty place, where no symbol of the task can stand in for one.
BLANK = ""
MAX_SYMBOLS, MAX_COLUMNS, MAX_PLACES = 64, 200_000, 20_000_000

Term = Sequence[str]


@dataclass(frozen=True)
class Layout:
    """The form of a task's inputs and answers. A symbol is coded by its place in its list."""

    #: An input's pieces, cut at the separators: fixed text, or None where a term goes.
    frame: Sequence[str | None]
    separators: Sequence[str]
    #: Whether symbols are words between spaces, and not characters.
    spaced: bool
    symbols: Sequence[str] = ()
    answer_symbols: Sequence[str] = ()
    #: The symbols that training showed in each term.
    seen: Sequence[Sequence[str]] = ()
    #: Which terms are a single symbol, such as a multiplier, that every column is shown.
    held: Sequence[bool] = ()
    pad: str = BLANK
    answer_pad: str = BLANK
    #: The columns of padding that are read after the longest term, to let a carry out.
    flush: int = 0
    #: Leading `answer_pad`s are trimmed, down to `least` symbols, or where `offset` is given,
    #: down to the longest term's length plus `offset`.
    least: int = 1
    offset: int | None = None

    def pieces(self, text: str) -> list[str]:
        """Cut an input at its separators, and keep those too."""
        parts = self._cut.split(text) if self.separators else [text]
        return [part.strip() for part in parts] if self.spaced else parts

    def terms(self, text: str) -> list[Term] | None:
        """An input's terms; None if it has another form than the training inputs."""
        parts, terms = self.pieces(text), list[Term]()
        if len(parts) != len(self.frame):
            return None
        for part, fixed in zip(parts, self.frame, strict=True):
            if fixed is None:
                terms.append(part.split() if self.spaced else part)
            elif part != fixed:
                return None
        for term, known, held in zip(terms, self._known, self.held, strict=False):
            if not known.issuperset(term) or (held and len(term) != 1):
                return None
        return terms

    def text(self, terms: Sequence[Term]) -> str:
        """The input that has these terms."""
        space, given = " " * self.spaced, iter(terms)
        parts = (space.join(next(given)) if fixed is None else fixed for fixed in self.frame)
        return space.join(filter(None, parts))

    @cached_property
    def alphabets(self) -> list[list[str]]:
        """The symbols that each place of a column can hold."""
        return [
            sorted({*seen} if held else {*seen, self.pad})
            for seen, held in zip(self.seen, self.held, strict=True)
        ]

    def encode(self, inputs: Sequence[Sequence[Term]], width: int) -> np.ndarray:
        """Codes as (column, input, term), the rightmost column first."""
        places = []
        for terms, held in zip(zip(*inputs, strict=True), self.held, strict=True):
            codes = encode(terms, self.symbols, self.pad, width)
            places.append(np.broadcast_to(codes[:1], codes.shape) if held else codes)
        return np.stack(places, -1)

    def decode(self, written: Sequence[int], length: int) -> str:
        """The answer, from the codes written for an input whose longest term has `length`."""
        end, floor = length + self.flush, self.floor(length)
        symbols = [self.answer_symbols[code] for code in written[:end]]
        while len(symbols) > floor and symbols[-1] == self.answer_pad:
            symbols.pop()
        return (" " * self.spaced).join(filter(None, reversed(symbols)))

    def floor(self, length: int) -> int:
        """The length below which an answer is not trimmed."""
        return self.least if self.offset is None else max(0, length + self.offset)

    @cached_property
    def _cut(self) -> re.Pattern[str]:
        choice = f"({'|'.join(map(re.escape, self.separators))})"
        return re.compile(rf"(?<!\S){choice}(?!\S)" if self.spaced else choice)

    @cached_property
    def _known(self) -> list[frozenset[str]]:
        return [frozenset(alphabet) for alphabet in self.alphabets]


def encode(terms: Sequence[Term], symbols: Sequence[str], pad: str, width: int) -> np.ndarray:
    """Codes as (column, term), the rightmost column first."""
    code = {symbol: i for i, symbol in enumerate(symbols)}
    codes = np.full((len(terms), width), code[pad], np.uint8)
    filled = np.arange(width, 0, -1) <= np.array(list(map(len, terms)))[:, None]
    codes[filled] = list(map(code.__getitem__, itertools.chain.from_iterable(terms)))
    return np.ascontiguousarray(codes.T[::-1])


def longest(terms: Sequence[Term]) -> int:
    """The number of columns that some terms fill."""
    return max(map(len, terms))


class Sheet:
    """The training examples in columns, with every empty place blank."""

    #: Columns past the longest answer, which show whether a cell falls silent there.
    SPARE = 2

    def __init__(self, inputs: Sequence[str], texts: Sequence[str]) -> None:
        form = _frame(inputs, texts)
        rows = [form.terms(x) or [] for x in inputs]
        self.answers: list[Term] = [y.split() if form.spaced else y for y in texts]
        self.lengths = np.array(list(map(longest, rows)))
        self.sizes = np.array(list(map(len, self.answers)))
        places = list(zip(*rows, strict=True))
        seen = [sorted(set().union(*terms)) for terms in places]
        self.layout = layout = replace(
            form,
            symbols=sorted({BLANK}.union(*seen)),
            answer_symbols=sorted({BLANK}.union(*self.answers)),
            seen=seen,
            held=[self.lengths.max() > 1 and {*map(len, terms)} == {1} for terms in places],
            flush=max(0, int((self.sizes - self.lengths).max())),
        )
        width = int(self.lengths.max()) + layout.flush + self.SPARE
        for count, most, what in (
            (max(len(layout.symbols), len(layout.answer_symbols)) - 1, MAX_SYMBOLS, "symbols"),
            (math.prod(map(len, layout.alphabets)), MAX_COLUMNS, "different columns"),
            (width * len(rows), MAX_PLACES, "training examples times their longest length"),
        ):
            if count > most:
                raise ValueError(f"The column cell takes {most:,} {what} at most; got {count:,}.")
        self.codes = layout.encode(rows, width)
        self.targets = encode(self.answers, layout.answer_symbols, BLANK, width)
        #: The columns that the loss counts, as (column, example).
        self.counted = np.arange(width)[:, None] < self.lengths + layout.flush
        self.leaders = {term[0] for terms in places for term in terms if len(term) > 1}

    def padded(self, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
        """The codes and the targets, with the layout's pads in the empty places."""
        pads = layout.symbols.index(layout.pad), layout.answer_symbols.index(layout.answer_pad)
        return _fill(self.codes, pads[0]), _fill(self.targets, pads[1])

    def candidates(self) -> list[tuple[Layout, int]]:
        """Each way to pad, the likeliest first, with the fewest state bits that it needs.

        A column that is answered in k ways needs k states. The right pad needs few, for it makes
        padded columns behave like ones that are seen elsewhere.
        """
        base = self.layout
        cases = np.concatenate([self.codes, self.targets[..., None]], -1)
        opening = set(map(tuple, distinct(cases[0])[0].tolist()))
        cases = distinct(cases[self.counted])[0]
        ranked = []
        for j, answer_pad in enumerate(base.answer_symbols):
            for i, pad in enumerate(base.symbols):
                if answer_pad in (pad, BLANK) or answer_pad not in base.symbols:
                    layout = self._trimmed(replace(base, pad=pad, answer_pad=answer_pad))
                    if layout is None:
                        continue
                    filled = distinct(np.c_[_fill(cases[:, :-1], i), _fill(cases[:, -1], j)])[0]
                    ways = np.bincount(distinct(filled[:, :-1])[1]).max()
                    bits = int(ways - 1).bit_length()
                    # Where no training column is padded, these break the tie.
                    neutral = (*[i] * len(base.held), j) in opening
                    ties = not pad, pad != answer_pad, pad in self.leaders, not neutral
                    ranked.append(((bits, len(filled), *ties), layout, bits))
        return [(layout, bits) for _, layout, bits in sorted(ranked, key=lambda row: row[0])]

    def _trimmed(self, layout: Layout) -> Layout | None:
        """The layout with the first way of trimming that gives back every training answer."""
        tops = self.targets[np.maximum(self.sizes - 1, 0), np.arange(len(self.sizes))]
        leading = (self.sizes > 0) & (tops == layout.answer_symbols.index(layout.answer_pad))
        least, offset = int(self.sizes.min()), int((self.sizes - self.lengths).min())
        ways = [
            (replace(layout, least=min(1, least)), min(1, least)),
            (replace(layout, offset=offset), self.lengths + offset),
            (replace(layout, least=least), least),
        ]
        if layout.pad in self.leaders and offset == 0:  # padded terms suggest padded answers
            ways[:2] = ways[1::-1]
        return next(
            (way for way, floor in ways if not (leading & (self.sizes > floor)).any()), None
        )


def distinct(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different rows of codes along the last axis, and each row's number among them."""
    flat = rows.reshape(-1, rows.shape[-1])
    keys = np.zeros(len(flat), np.int64)
    for i, place in enumerate(flat.T):
        keys = keys * (MAX_SYMBOLS + 1) + place
        if i % 5 == 4:  # renumber before the keys overflow
            keys = np.unique(keys, return_inverse=True)[1]
    _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return flat[first], numbers.reshape(rows.shape[:-1])


def _fill(codes: np.ndarray, pad: int) -> np.ndarray:
    return np.where(codes == 0, np.uint8(pad), codes)  # BLANK sorts first, so its code is 0


def _frame(inputs: Sequence[str], answers: Sequence[str]) -> Layout:
    """Separators occur equally often in every input, and in no answer."""
    spaced = len({x.count(" ") for x in inputs}) > 1 or any(" " in y for y in answers)
    rows: list[Term] = [x.split() if spaced else x for x in inputs]
    symbols = set().union(*rows)
    silent = symbols - set().union(*(y.split() if spaced else y for y in answers))
    # Symbols that take turns in one place, such as + and -, are separators together.
    if silent == symbols or len({sum(map(row.count, silent)) for row in rows}) > 1:
        counts = Counter(rows[0])
        silent = {s for s in silent if all(row.count(s) == counts[s] for row in rows)}
    form = Layout((), sorted(silent), spaced)
    places = zip(*map(form.pieces, inputs), strict=True)
    frame = [parts[0] if len(set(parts)) == 1 else None for parts in places]
    return replace(form, frame=frame) if None in frame else Layout([None], (), spaced)
