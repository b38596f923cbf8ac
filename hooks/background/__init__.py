"""What the worker does after a hook has returned."""
