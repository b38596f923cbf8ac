"""One module for each pane, with its own keys."""
