"""Evidence to a timeline, a wait graph and one vector for each candidate."""
