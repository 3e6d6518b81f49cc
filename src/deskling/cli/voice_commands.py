"""`deskling voice`."""
