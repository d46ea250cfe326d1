"""Finding, tracking, clustering and naming faces."""
