"""Links to learning management systems: their registrations, courses and people."""
