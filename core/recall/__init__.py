"""What agents are told. Hooks import this at every prompt, so it avoids the heavier modules:
no dataclasses, typing or pathlib, and a bare connection in place of a Store."""
