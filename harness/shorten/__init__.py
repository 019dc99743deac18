"""Making a Python entry shorter: `pack`, and the hints of `count`."""
