"""Distilling with the person's own model. How it is reached is not known here: see `run.Ask`."""
