// The recorded models' forward passes. A test holds them to Python's.
const iterlib = (() => {
  const { cell, layout, program } = ITERLIB_DATA;
  const dot = (row, vector) => row.reduce((sum, weight, i) => sum + weight * vector[i], 0);

  /** One step of the column cell: the symbol that it writes, and its next state. */
  function column(symbols, state) {
    const hot = symbols.map((s, term) => term * layout.symbols.length + layout.symbols.indexOf(s));
    const number = state.reduce((sum, bit, i) => sum + (bit << i), 0);
    const held = state.map((_, i) => ((cell.alias?.[number] ?? number) >> i) & 1);
    const hidden = cell.read.map((row, unit) => {
      const read = hot.reduce((sum, i) => sum + row[i], 0);
      return Math.sin(read + dot(cell.recall[unit], held) + cell.bias[unit]);
    });
    const layer = (name) => cell[name].map((row, i) => dot(row, hidden) + cell[`${name}_bias`][i]);
    const logits = layer("write");
    return {
      written: layout.answer_symbols[logits.indexOf(Math.max(...logits))],
      next: layer("keep").map((z) => Number(z > 0)),
    };
  }

  /** Every column from the right, and the answer that they spell. */
  function add(a, b) {
    const columns = [];
    let state = cell.recall[0].map(() => 0);
    for (let i = 1; i <= Math.max(a.length, b.length) + layout.flush; i++) {
      const symbols = [a, b].map((term) => term.at(-i) ?? layout.pad);
      const { written, next } = column(symbols, state);
      columns.push({ symbols, state, written, next });
      state = next;
    }
    const written = columns.map((c) => c.written);
    while (written.length > layout.least && written.at(-1) === layout.answer_pad) written.pop();
    return { columns, answer: written.reverse().join("") };
  }

  const linear = ([p, q, r]) => {
    const [x, y, z] = [p, q, r].map(BigInt);
    return (a, b) => x * a + y * b + z;
  };
  const test = linear(program.test);
  const branches = [program.else, program.then].map((forms) => forms.map(linear));
  const conditions = (program.while?.split(" and ") ?? []).map((text) => text.split(" "));

  /** The program's next state, or null where it has halted. */
  function gcdStep([a, b]) {
    const term = { a, b, 0: 0n };
    const holds = ([left, sign, right]) =>
      sign === ">" ? term[left] > term[right] : term[left] !== term[right];
    const next = branches[Number(test(a, b) >= 0n)].map((form) => form(a, b));
    return !conditions.every(holds) || (next[0] === a && next[1] === b) ? null : next;
  }

  /** Equations 3 and 7 of Paper I. */
  function gates(target, beta, horizon) {
    let counter = 0;
    return Array.from({ length: horizon }, () => {
      const alpha = 1 / (1 + Math.exp(-beta * (target - counter)));
      counter += alpha;
      return alpha;
    });
  }

  return { add, gcdStep, gcdAnswer: linear(program.output), program, gates };
})();
