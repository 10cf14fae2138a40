"""The HTTP server: its own API, other engines' protocols, and the workbench."""
