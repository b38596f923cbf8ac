"""Everything an agent talks to."""
