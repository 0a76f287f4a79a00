"""A function as the checks see it: a graph of steps over terms, with no trace of any dialect."""
