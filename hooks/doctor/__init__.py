"""`memtui doctor`: checks the store, the agents' connections and capture."""
