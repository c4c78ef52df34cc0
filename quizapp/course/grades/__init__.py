"""What the marks add up to, and how staff change them."""
