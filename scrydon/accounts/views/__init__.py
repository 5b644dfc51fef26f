"""The pages for signing in, and for managing an account or a team."""
