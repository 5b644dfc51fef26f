"""Uploads on their way to a table: staged files, drafts, their checks, Home and the confirmation page."""
