"""A reader for each agent's transcripts. Readers translate; they don't clean, judge or store."""
