"""Repairs findings with small text edits.

`fixing` is the way in. `repairs` makes a module's fixes and checks them; `suggestions` only shows them.

A leak goes through `families` (which values may hold the buffer), `lifetimes` (where each is last needed),
`owners` (when it owns the buffer there, as a `survey` by the analysis says) and `writing` (the new text).
"""
