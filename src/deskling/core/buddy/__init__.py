"""The user's one lasting pet: what it is, how it feels and what it says."""
