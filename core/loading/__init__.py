"""Which rules files and notes each agent loads by itself, and how much of each."""
