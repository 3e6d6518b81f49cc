"""What the pets say and how: personas, lines, languages, chat and speech."""
