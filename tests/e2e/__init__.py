"""Real agents from npm against a mock model. Run with `pytest tests/e2e`."""

import pytest

pytest.register_assert_rewrite(f"{__name__}.machine")
