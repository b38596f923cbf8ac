"""Memory as an Obsidian vault. The settings load this package, so it imports nothing itself."""
