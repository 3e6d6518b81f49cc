"""Drives Hardware Buddy devices. Where their firmware and its reference differ, it follows the firmware."""
