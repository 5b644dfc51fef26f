"""Finding one person in all that a team keeps, and erasing them."""
