// The playground's controls.
(() => {
  const $ = (id) => document.getElementById(id);
  const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

  /** A typed whole number, without its spaces, commas and leading zeros. */
  function digits(id, name, most) {
    const text = $(id).value.replace(/[\s,_]/g, "");
    if (!/^[0-9]+$/.test(text)) throw new RangeError(`${name} must be a whole number, in digits 0 to 9.`);
    const plain = text.replace(/^0+(?=.)/, "");
    if (plain.length > most) {
      throw new RangeError(`${name} has ${count(plain.length, "digit")}; the limit is ${count(most, "digit")}.`);
    }
    return plain;
  }

  /** Rows of [heading, ...cells] as a table, with one column of cells marked. */
  function draw(id, rows, marked) {
    const table = document.createElement("table");
    for (const [heading, ...cells] of rows) {
      const row = table.insertRow();
      row.append(Object.assign(document.createElement("th"), { scope: "row", textContent: heading }));
      cells.forEach((text, i) => Object.assign(row.insertCell(), { textContent: text, className: i === marked ? "now" : "" }));
    }
    $(id).replaceChildren(table);
    const offset = table.querySelector(".now")?.offsetLeft ?? Infinity;
    $(id).scrollLeft = Math.min(offset - $(id).clientWidth / 2, table.offsetWidth);
  }

  /** Wire up a panel. Each action returns what to say, or throws a RangeError for bad input. */
  function panel(name, view, actions, first) {
    const act = (action) => () => {
      const status = $(`${name}-status`);
      try {
        Object.assign(status, { textContent: action(), className: "" });
      } catch (error) {
        if (!(error instanceof RangeError)) throw error;
        Object.assign(status, { textContent: error.message, className: "problem" });
        $(view).replaceChildren();
      }
    };
    for (const [id, action] of Object.entries(actions)) $(`${name}-${id}`).onclick = act(action);
    $(`${name}-a`).oninput = $(`${name}-b`).oninput = act(first);
    act(first)();
  }

  let shown = 0;
  function addUpTo(wanted) {
    const terms = [digits("add-a", "The first number", 1000), digits("add-b", "The second number", 1000)];
    const { columns, answer } = iterlib.add(...terms);
    shown = Math.min(wanted, columns.length);
    const row = (heading, cell) => [heading, ...columns.map(cell).reverse()];
    const rows = [
      row("state", (c, i) => (i <= shown ? c.state.join("") : "")),
      row("first", (c) => c.symbols[0]),
      row("second", (c) => c.symbols[1]),
      row("writes", (c, i) => (i < shown ? c.written : "")),
    ];
    draw("add-columns", rows, shown < columns.length ? columns.length - Math.max(shown, 1) : -1);
    if (shown === 0) return "The cell starts at the rightmost column.";
    if (shown < columns.length) {
      const { symbols, state, written, next } = columns[shown - 1];
      return `In state ${state.join("")} it reads ${symbols.join(" and ")}, writes ${written}, and goes to state ${next.join("")}.`;
    }
    const exact = String(BigInt(terms[0]) + BigInt(terms[1]));
    const said = answer.length > 40 ? `${answer.slice(0, 18)}…${answer.slice(-18)} (${count(answer.length, "digit")})` : answer;
    return `The cell's answer is ${said}. Exact arithmetic ${answer === exact ? "agrees" : `disagrees: it gives ${exact}`}.`;
  }
  function random() {
    const digit = (least) => least + Math.floor(Math.random() * (10 - least));
    for (const id of ["add-a", "add-b"]) $(id).value = Array.from({ length: 1000 }, (_, i) => digit(i ? 0 : 1)).join("");
    return addUpTo(Infinity);
  }
  const finish = () => addUpTo(Infinity);
  panel("add", "add-columns", { restart: () => addUpTo(0), step: () => addUpTo(shown + 1), finish, random }, finish);

  const LATEST = 12;
  const euclid = (a, b) => (b ? euclid(b, a % b) : a);
  let taken = 0;
  function gcdUpTo(wanted) {
    const start = ["a", "b"].map((name) => BigInt(digits(`gcd-${name}`, name, 30)));
    const limit = iterlib.program.max_steps;
    const states = [start];
    let next = iterlib.gcdStep(start);
    for (taken = 0; next && taken < Math.min(wanted, limit); taken++) {
      if (states.push(next) > LATEST) states.shift();
      next = iterlib.gcdStep(next);
    }
    const rows = ["a", "b"].map((name, i) => [name, ...states.map((state) => state[i])]);
    draw("gcd-states", [["step", ...states.map((_, i) => taken + 1 - states.length + i)], ...rows], states.length - 1);
    if (next && taken === limit) return `It has not halted after its limit of ${count(limit, "step")}, so it gives no answer.`;
    if (next) return `After ${count(taken, "step")}, a is ${states.at(-1)[0]} and b is ${states.at(-1)[1]}.`;
    const [answer, exact] = [iterlib.gcdAnswer(...states.at(-1)), euclid(...start)];
    return `It halts after ${count(taken, "step")} with the answer ${answer}. Euclid's algorithm ${answer === exact ? "agrees" : `gives ${exact}`}.`;
  }
  $("gcd-program").textContent = iterlib.program.text;
  const restart = () => gcdUpTo(0);
  panel("gcd", "gcd-states", { restart, step: () => gcdUpTo(taken + 1), finish: () => gcdUpTo(Infinity) }, restart);

  function drawGate() {
    const [beta, target] = ["beta", "target"].map((name) => Number($(`gate-${name}`).value));
    const alphas = iterlib.gates(target, beta, 30);
    const x = (t) => 58 + 14 * t;
    const y = (alpha) => 150 - 135 * alpha;
    const text = (left, top, words) => `<text x="${left}" y="${top}" text-anchor="middle">${words}</text>`;
    $("gate-plot").innerHTML = [
      ...alphas.map((alpha, t) => `<rect x="${x(t) - 5}" y="${y(alpha)}" width="10" height="${135 * alpha}" fill="${t < target ? "#0072b2" : "#e69f00"}"/>`),
      `<path d="M48 15V150H475" fill="none" stroke="#8a8a8a"/>`,
      ...[0, 0.5, 1].map((alpha) => text(34, y(alpha) + 4, alpha)),
      ...[0, 5, 10, 15, 20, 25].map((t) => text(x(t), 167, t)),
      text(8, 86, "α") + text(260, 186, "step t; orange steps are past T"),
    ].join("");
    $("gate-beta-value").textContent = beta;
    $("gate-target-value").textContent = target;
    $("gate-status").textContent = `Asked for ${count(target, "step")}, the cell uses ${alphas.reduce((a, b) => a + b).toFixed(2)} in 30.`;
  }
  $("gate-beta").oninput = $("gate-target").oninput = drawGate;
  drawGate();
})();
