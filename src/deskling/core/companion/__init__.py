"""What the pets do for the user: choose, follow, warn, collect and grow fond."""
