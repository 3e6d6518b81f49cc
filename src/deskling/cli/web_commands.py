"""`deskling web`."""
