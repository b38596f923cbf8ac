"""Other systems' memory in, and ours out."""
