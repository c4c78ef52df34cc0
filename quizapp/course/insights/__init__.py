"""What a class's work shows about the class and about the problems."""
