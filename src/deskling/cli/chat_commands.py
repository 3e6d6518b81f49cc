"""`deskling chat`."""
