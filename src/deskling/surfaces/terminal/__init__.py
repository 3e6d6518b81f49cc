"""`deskling watch`: the pets in a terminal."""
