"""Keeping the kinds and levels of a team's columns complete and consistent from one table to the next."""
