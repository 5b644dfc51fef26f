"""The pages for reviewing changes, for governance and for the audit log."""
