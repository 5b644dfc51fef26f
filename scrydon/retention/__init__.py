"""How long a table keeps its rows and its earlier versions, and removing them once that time is over."""
