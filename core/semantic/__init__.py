"""Search by meaning, as an optional extra.

The extra's packages are imported inside functions, and only once the person has turned it on.
"""
