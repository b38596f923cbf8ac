"""Each change that can be made to memory on purpose, once, for every front end."""
