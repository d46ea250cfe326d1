"""Speech features, speakers and voice models."""
