"""Pet packs: one module a format, read into films and written from them."""
