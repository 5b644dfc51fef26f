"""The template tags and filters of the tables' pages."""
