"""Thin Beam transforms around the functions of `models` and `formats`."""
