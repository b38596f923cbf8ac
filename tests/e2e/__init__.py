"""Real agents from npm against a mock model. Run with `pytest tests/e2e`."""
