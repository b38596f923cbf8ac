"""Words, dates and Markdown. Hooks import parts of it, so this file imports nothing."""
