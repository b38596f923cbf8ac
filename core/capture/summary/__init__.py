"""What a session was about, in its own words: goal, files, outcome and decisions."""
