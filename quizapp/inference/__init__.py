"""The reference solver: small pure functions on numpy and scipy, usable on their own."""
