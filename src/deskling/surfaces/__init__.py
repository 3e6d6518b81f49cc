"""Clients of the hub that show pets. None knows another."""
