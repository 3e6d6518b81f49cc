"""The one process that owns the state. It is headless: it loads no Qt, Pillow or numpy."""
