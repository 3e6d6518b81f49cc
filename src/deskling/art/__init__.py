"""Species, poses and badges, and the baking of them into clips."""
