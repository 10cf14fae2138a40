"""The wire protocols of other engines, one module each."""
