"""Drawn people with synthetic voices, filmed in small videos whose truth is known by construction."""
