"""Whether a mouth moves with the sound."""
