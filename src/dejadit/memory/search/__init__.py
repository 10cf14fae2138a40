"""Finding a memory's units by their sources."""
