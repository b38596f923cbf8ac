"""Has the local judge compare facts by meaning, after the rules and outside the write lock."""
