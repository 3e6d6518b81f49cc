"""What a remote host runs, with only the standard library of any Python from 3.8."""
