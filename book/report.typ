// The report in PDF. Its own prose describes methods. Every result comes from builder/pdf.py, through `said`.

#let data = json("computed/report.json")
#let title = "Where small networks fail on larger inputs"

// A node of Markdown, as `pdf.tree` gives it. A link keeps only its text.
#let shown(node) = {
  let children = node.children.map(shown)
  if node.kind == "text" { node.text }
  else if node.kind == "code_inline" { raw(node.text) }
  else if node.kind == "softbreak" { " " }
  else if node.kind == "strong" { strong(children.join()) }
  else if node.kind == "em" { emph(children.join()) }
  else if node.kind == "bullet_list" { list(..children) }
  else if node.kind == "heading" { heading(level: 2, numbering: none, children.join()) }
  else if node.kind == "root" { children.join(parbreak()) }
  else if node.kind in ("paragraph", "inline", "list_item", "link") { children.join() }
  else { panic("The report cannot show Markdown's " + node.kind + ": " + node.text) }
}
#let said(name) = shown(data.texts.at(name))
#let answer(heading, page) = [*#heading* (#raw(page)). #said(page + "-answer")]
#let picture(file, name, width: 100%, ..placing) = [
  #figure(image("figures/" + file, width: width), caption: said(name + "-caption"), ..placing)
  #label(name)
]

#let tints = (
  "reproduced": "#009e73",
  "supported": "#009e73",
  "with tuning": "#56b4e9",
  "differs": "#e69f00",
  "not reproduced": "#d55e00",
  "not supported": "#d55e00",
  "inconclusive": "#cc79a7",
  "true by construction": "#0072b2",
  "not run": "#8a8a8a",
)
#let verdict(name) = table.cell(fill: rgb(tints.at(name)).lighten(75%), name)
#let statement(row) = [
  #text(weight: if row.main { "bold" } else { "regular" })[#row.statement.#if row.tuned [ †]]
  #text(fill: luma(30%))[#row.source (#raw(row.page))]
]
#let scoreboard(name, caption) = [
  #show figure: set block(breakable: true)
  #figure(
    table(
      columns: (6.2em, 3fr, 4fr),
      table.header[*verdict*][*statement*, passage and notebook][*we find*],
      ..for row in data.tables.at(name) { (verdict(row.verdict), statement(row), shown(row.ours)) },
    ),
    caption: caption,
  ) #label(name)
]

#set document(title: title, author: sys.inputs.authors, date: none)
#set page(paper: "a4", margin: (x: 1.8cm, y: 1.7cm), numbering: "1")
#set text(size: 10pt, lang: "en", region: "gb")
#set par(justify: true, leading: 0.55em, spacing: 0.9em)
#set heading(numbering: "1.1")
#set table(align: left, inset: 3.5pt, stroke: (x: none, y: 0.4pt + gray))
#set table.cell(breakable: false)
#show table: set text(size: 8.5pt)
#show table: set par(justify: false, leading: 0.45em)
#show figure.where(kind: table): set figure.caption(position: top)
#show figure: set block(spacing: 1.4em)
#show figure.caption: it => block(width: 100%, sticky: it.kind == table, align(left, text(size: 9pt, it)))
#show heading.where(level: 2): set text(size: 10.5pt)

#align(center)[
  #text(size: 18pt, weight: "bold", title) \
  #text(size: 12pt)[A replication of two papers on extrapolation]

  #sys.inputs.authors \
  #text(size: 9pt)[iterlib #sys.inputs.version, #sys.inputs.year #h(1em) #sys.inputs.url]
]

#pad(x: 1cm)[
  #set text(size: 9.5pt)
  *Abstract.* We reimplement two papers on networks that fit an algorithm's examples and then fail on
  larger ones, and judge their claims by one rule. “With tuning” means that a claim holds at our
  settings, but not at most others.
  #said("theses")
  #said("tally-I") #said("tally-II") We also test the remedies that Paper II proposes, and add a
  learner of our own. #said("on-addition")
]

#picture("papers-wide.svg", "papers")

= Introduction

A network can fit every example of an algorithm that it is shown, and still not have learned the
algorithm. Paper I @yalcinbas2026 asks whether a network does better if it must repeat one update as
many times as the algorithm does. Paper II @fujisawa2022 shows the failure on the simplest case,
addition, and proposes remedies that it does not try. The authors of neither had a part in this work.
@papers sets their numbers beside ours, and the lists below say what we found.

#said("findings")

#heading(level: 2, numbering: none)[What the papers do not mention]

#said("unmentioned")

This report is the short form of a book, and the same build computes both from stored training runs.
A name such as `gcd` is that of the notebook, and of the book's page, that has the evidence.
`make reproduce` trains the experiments again, and judges the claims on the new runs.

= Methods and departures

== Paper I

The cell keeps an accumulator $s$, a scratchpad $h$ and a step counter $k$, and reads a context $c$
that is made from the input. It is told the number $T$ of steps that the true algorithm takes. At each
step a gate $alpha = sigma(beta (T - k))$ scales the update that one shared network $f$ proposes:
$ (Delta s, Delta h) = f(k, s, h, c), quad
  s <- s + alpha Delta s, quad h <- h + alpha Delta h, quad k <- k + alpha. $
The last $s$ is the answer. The loss has terms for the answer, for the number of steps and for the size
of the updates. The cell learns $log F_n$ for $n <= 31$ and is tested up to 101; the GCD of numbers up
to 50, tested up to 300; and $log n!$ for $n <= 30$, tested up to 150. An _assisted_ cell is given each
increment of $log n!$, and learns a correction of at most $rho$. The main statistic is the _absolute
P90_, the size that nine relative errors in ten stay under.

The paper points to public code with its seeds and settings (§5.1), which we could not obtain. We
depart from its text in these ways.

- The paper leaves out $beta$, $rho$, the loss weights, the activation, the scaling of inputs, the
  optimiser and the length of training. *We chose them by looking at test errors*, on seeds that
  we do not report. So we also train under _untuned_ settings, drawn at random from ranges that we fixed
  beforehand.
- Its equations 13, 16 and 17 print a maximum where its text means clipping. We use the minimum.
- It draws the GCD's test pairs at random, and does not say how. We take every pair up to 300 with a GCD
  over 20 and a number over 50.
- It calls the assisted cell "simplified" without saying how, so that design is our reading. It
  asks for a small $rho$, and ours is not small.
- It defers the study of longer computations, and has no experiment that follows an error through a
  cell. The designs of those two tests are ours.

== Paper II

A multilayer perceptron (MLP), a recurrent sequence-to-sequence (seq2seq) model and a Transformer read
a sum as text, and write its answer. They train on 40,000 sums whose terms lie between 500 and 1,500,
the _square_, and are tested on 50,000 others with terms under 2,500. The statistic is _exact match_,
the share of answers with every digit right. We follow the paper, and the authors' public code where
the paper is silent. We tuned nothing, and we depart in these ways.

- Our Transformers train with matrix products rounded to 16 bits.
- As in the code, a range leaves out its upper end, and the larger data set trains for 50 epochs. The
  text includes that end, and has 100 epochs.
- A run stops at its first validation score of 100%, and all seeds train on the same sums.
- We did not run GPT-NeoX-20B. What we find on small language models is an analogue, and no
  reproduction.

== Verdicts

We judge only what the authors wrote, and give one sentence one verdict. We report every seed, and one
that diverges counts against a paper's claim. Our own hypotheses are judged on the seeds that learned
their training range, and each says how many did not.

#figure(
  table(columns: (auto, 1fr), ..for (name, when) in data.rule { (verdict(name), when) }),
  caption: [The rule that gives each verdict.],
)

= Results for Paper I

@I has every claim. To test the paper's thesis, we add a small error to a trained cell's
accumulator early in a computation, and measure how much of it is left (@stability-gains).

#answer("How errors travel", "stability")

#picture("stability-gains.png", "stability-gains", width: 85%)

#answer("The GCD", "gcd")

#answer("Untuned settings", "settings")

#scoreboard("I")[*Paper I's claims*, with the main ones in bold.]

= Results for Paper II

@II has every claim, and @addition-figure-1 shows where each network is right.

#answer("Three networks on addition", "addition")

#picture("addition-figure-1.png", "addition-figure-1", width: 85%)

#answer("Where the Transformer is right", "addition_answers")

#scoreboard("II")[*Paper II's claims*, with the main ones in bold.]

= What helps

Paper II proposes other ways to write numbers @nogueira2021, explicit steps, modules @kirsch2018 and
descriptions of the task. We try each on small models of our own, with position coupling @cho2024 as a control. These hypotheses are ours, so they are
"supported" or not, and say nothing of the paper's results. The _ladder_ changes a small Transformer
into an exact adder, one rung at a time (@ladder-rungs). Our _places_ label each digit with its column, and
training adds a random _offset_ to the labels. @hypotheses has every hypothesis.

#answer("The ladder", "ladder")

#picture("ladder-rungs.png", "ladder-rungs", width: 85%)

#answer("Written steps", "intermediate_steps")

#answer("Modules", "modules")

#scoreboard("hypotheses")[*Our own hypotheses* about what Paper II proposes, with the main
  ones in bold. A † marks a setting that we chose by another seed's test scores.]

= Learners of our own

Paper I repeats one small update, and Paper II asks for discrete states. Our automaton has both. A small
network sees the symbols under a few read heads, and a few bits of state. It sets those bits, moves the
heads, and then waits, writes or halts. In training every choice is soft and noisy. In prediction each is
an argmax, so that the network is a finite table. It is restarted, under a fixed sequence of designs,
until a table gets every training and validation example right.

The abstract gives its results on addition. Paper II's square leaves many cases unseen, such as short terms, so many tables
fit it that are not addition (@learner).

#said("on-the-benchmark") #said("on-rpni") For machines with many states, one design trains a wide
recurrent network, and then clusters its states into a table, which may have a stack.

#picture("learner-wide.svg", "learner", placement: auto)

The benchmark is that of Delétang et al. @deletang2023, and RPNI is Oncina and García's @oncina1992. Controllers that move discrete heads have been
learned by reinforcement @zaremba2016, and automata have long been read out of recurrent networks
@giles1992 @weiss2018.

#said("on-multiplication") The tape repeats one small gated update at every place of a string, after the
Neural GPU @kaiser2016 @freivalds2017, and is told how many updates to run. Training turns its channels
into bits, and starts afresh until it fits every training example.

= Limits

#said("limits")

#place.flush()
#show bibliography: set text(size: 7.5pt)
#bibliography("references.bib", title: "References", style: "association-for-computing-machinery")
