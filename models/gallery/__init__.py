"""Learning whose face and voice is whose, and naming them in a video."""
