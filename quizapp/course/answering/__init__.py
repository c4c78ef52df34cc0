"""A student's attempts, variants, drafts and tries."""
