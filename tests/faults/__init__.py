"""Nothing lost and nothing doubled, under kills, a full disk, a held lock and a crowd."""
