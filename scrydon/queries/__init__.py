"""Read-only SQL over the tables that a person may read. `running.run_query` is what every interface calls."""
