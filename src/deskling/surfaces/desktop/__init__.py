"""The desktop pets, in Qt."""
