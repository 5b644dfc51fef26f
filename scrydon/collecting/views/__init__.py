"""The pages of a sender, of the admin who asks for files, and of the reviewer of a sent file."""
