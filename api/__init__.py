"""Find who is on screen and who is speaking across a video corpus."""
