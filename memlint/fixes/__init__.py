"""Repairs findings with small text edits. `fixer` is the way in.

`planning` decides what to change, as `rewrites` of the IR, and `editing` turns those into changes of text.
`verification` checks each new version of the text again; `suggestions` only shows the changes.
"""
