"""From segments to results: the pipeline, and the remedies for a faulty output."""
