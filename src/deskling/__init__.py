"""A pet for every coding-agent session.

The stable interfaces are the command line, the HTTP API and the installed hook lines. No module is public.
"""

__version__ = "0.1.0"
