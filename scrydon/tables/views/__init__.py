"""The tables' pages."""
