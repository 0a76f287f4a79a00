"""Alias sets, ownership and the faults that follow from them."""
