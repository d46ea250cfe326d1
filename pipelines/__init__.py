"""The graphs, their options, the command line and the report."""
