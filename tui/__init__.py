"""Everything a person talks to: the command line and the Textual app."""
