"""Puts memory into words, alike for the commands and the app. It imports no Textual."""
