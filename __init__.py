"""memtui: a terminal browser and curator for the memory of AI coding agents."""
