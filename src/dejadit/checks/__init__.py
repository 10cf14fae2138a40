"""Quality checks on a source and its translation."""
