"""The review of single changes, a team's periodic review, and the audit log's page."""
