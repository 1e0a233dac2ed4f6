"""The steps of a job between its constraints and its model folder."""
