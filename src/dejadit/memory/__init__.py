"""The store of units, and what is derived from it."""
