format: jb-book
root: index
parts:
  - caption: "Paper I: the iterative cell"
    chapters:
      - file: cell
      - file: fibonacci
      - file: gcd
      - file: factorial
      - file: factorial_assisted
      - file: settings
  - caption: "Paper II: addition"
    chapters:
      - file: addition
      - file: addition_answers
      - file: addition_errors
      - file: addition_seeds
      - file: addition_larger
  - caption: What helps
    chapters:
      - file: ladder
      - file: intermediate_steps
      - file: modules
  - caption: Learners of our own
    chapters:
      - file: automaton
      - file: tape
      - file: playground
  - caption: "Appendix A: more on Paper I"
    chapters:
      - file: objective
      - file: regimes
      - file: stability
      - file: horizons
      - file: ablations
      - file: halting
  - caption: "Appendix B: language models"
    chapters:
      - file: language_model
      - file: swapped_terms
      - file: mathematics_dataset
      - file: task_descriptions
  - caption: "Appendix C: simpler exact learners"
    chapters:
      - file: stable_addition
      - file: stable_gcd
      - file: stable_sequences
  - caption: "Appendix D: the logical tasks"
    chapters:
      - file: logical_tasks
      - file: arithmetic
      - file: operation_table
      - file: sudoku
      - file: scan
      - file: grid_world
      - file: arc
  - caption: "Appendix E: ask your own question"
    chapters:
      - file: my_cell
      - file: experiments
      - file: length_benchmark
      - file: your_own
  - caption: "Manual: using iterlib"
    chapters:
      - file: manual/running
      - file: manual/scores
      - file: manual/tasks
      - file: manual/benchmark
      - file: manual/own-models
      - file: manual/cell
      - file: manual/instruments
      - file: manual/results
      - file: manual/long-runs
  - caption: "Manual: our methods"
    chapters:
      - file: manual/paper1
      - file: manual/paper2
      - file: manual/remedies
      - file: manual/automaton
      - file: manual/tape
      - file: manual/stable
  - caption: "Manual: reference"
    chapters:
      - file: manual/parameters
      - file: manual/api
      - file: manual/paper-index
      - file: manual/glossary
      - file: manual/references
  - caption: "Manual: working on iterlib"
    chapters:
      - file: manual/contributing
      - file: manual/building
      - file: manual/speed
