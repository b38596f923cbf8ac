"""Looks over memory as a whole: what could be tidied, and what was decided lately."""
