"""Decides how a new claim stands to what is already known."""
