"""Tells which faults are new in a later version of a program: `diff` for two versions, `blame` for many.

Each version becomes a plain `Snapshot` of its buffers and their findings, and `matching` pairs two of them.
`sight` says whether a fault that only one of them has may be in the other too.
"""
