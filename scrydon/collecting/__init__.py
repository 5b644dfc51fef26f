"""Collecting files from people outside the team: upload links, and the files that a table expects."""
