"""How the text is edited."""
