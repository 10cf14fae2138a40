"""The ways to use a memory's matches. Each method is a `base.Method`."""
