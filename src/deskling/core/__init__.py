"""The rules. No I/O: time and randomness are arguments."""
