"""What a repository's manifests and settings say of its stack, and how memory stands to that."""
