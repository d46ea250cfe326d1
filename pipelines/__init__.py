"""One file a graph, and in `job` what every job does around its graph."""
