"""What is assigned, under which rules, and by when."""
