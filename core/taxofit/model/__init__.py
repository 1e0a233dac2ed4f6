"""The stored model and its queries. Never loads torch."""
