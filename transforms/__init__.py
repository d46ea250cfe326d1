"""Thin Beam transforms around the functions of `steps`."""
