"""Making models. Only this package imports torch."""
