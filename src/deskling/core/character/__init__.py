"""Personas at play: what the pets say and do unasked, when they are there, and effects."""
