"""Finding, preparing and running a model."""
