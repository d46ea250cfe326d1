"""Names in titles, tags and descriptions."""
