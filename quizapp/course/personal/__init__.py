"""All that the site holds about one student, to be handed to them or erased."""
