"""Reaching the person's own model: through an agent's one-shot mode, or at a URL."""
