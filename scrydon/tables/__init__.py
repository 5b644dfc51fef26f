"""The catalog of tables, the changes that write to them, and the views through which they are read."""
