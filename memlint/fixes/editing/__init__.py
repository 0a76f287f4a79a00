"""How the text is edited: `editor` turns rewrites into changes, and decides nothing about buffers."""
