"""Durable jobs: the database, the runner, and the two ways of feeding it."""
