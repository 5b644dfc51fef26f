"""The forms on the tables' pages."""
