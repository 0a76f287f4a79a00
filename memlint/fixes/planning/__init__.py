"""What to change: `leaks`, `clones` and `wrong_frees` each turn findings into repairs. No text is touched.

A leak goes through `escapes` (which values may refer to the buffer), `liveness` (where each is last needed)
and `ownership` (whether it owns the buffer there, as `sampling` the analysis says).
"""
