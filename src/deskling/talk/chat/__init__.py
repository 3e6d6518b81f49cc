"""Chat with the pet: what it knows, who answers for it, and what is kept."""
