"""The store at a glance, and the settings that the app can change."""
