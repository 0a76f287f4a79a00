"""`diff` and `blame`: what one version of a program has that another lacks."""
