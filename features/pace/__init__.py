"""Step by step: who was late, and how long transfers took."""
