"""The automaton's studies, and our three special-purpose learners, which share the name "stable".

`columns` takes strings, `registers` pairs of integers, and `sequences` one integer. In each folder,
start at `model.py`. A `baseline.py` beside it holds an ordinary model with the same priors.
"""
