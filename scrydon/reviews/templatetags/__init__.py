"""The template tags of reviews."""
