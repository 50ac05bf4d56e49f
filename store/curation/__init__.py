"""What a person does to entries and proposals, and its history."""
