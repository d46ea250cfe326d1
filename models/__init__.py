"""Records and algorithms on arrays. No Beam, and no corpus I/O."""
