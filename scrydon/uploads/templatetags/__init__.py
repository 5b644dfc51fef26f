"""The template tags of the uploads app."""
