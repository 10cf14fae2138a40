"""The one search loop, and the workers that run it."""
