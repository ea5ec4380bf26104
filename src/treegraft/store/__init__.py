"""Results keyed by all that determines them, and a runner for their jobs."""
