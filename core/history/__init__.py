"""Memory as it stood at an earlier moment, and what changed between two. It only reads."""
