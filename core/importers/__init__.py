"""Brings in rules files, other systems' memory and memtui's own exports."""
