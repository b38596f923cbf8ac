"""The settings. Hooks import parts of it, so this file imports nothing."""
