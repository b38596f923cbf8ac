"""A host file for each agent: what memtui installs for it, and where its transcripts are."""
