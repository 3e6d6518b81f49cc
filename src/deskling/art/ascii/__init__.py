"""The pets as text, for terminals and status lines. The hub imports this, so it loads nothing that draws."""
