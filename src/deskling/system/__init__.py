"""What differs between operating systems: windows and focus, terminals, start at login."""
