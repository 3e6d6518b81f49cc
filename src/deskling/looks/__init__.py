"""Every look, whatever it is made of: finding it, baking it and showing it off."""
