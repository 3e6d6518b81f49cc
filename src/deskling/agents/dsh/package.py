"""The package that our plugin is installed as."""

PACKAGE, ENTRY = "dsh-deskling", "index.js"
FOLDER = f"profiles/node_modules/{PACKAGE}"
