"""Checks whether some input really meets the condition of a fault.

The diagrams hold most comparisons independent, which they may not be. `confirm` picks a path through a
condition and has `solver` look for integers that take it. A path that none takes yields a lemma, and the next
is tried. Loops and summaries hide their comparisons, so `provenance` finds those that a fault rests on.
A fault still in doubt is certain if one of the `trials`, each an execution, meets it.
"""
