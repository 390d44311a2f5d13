"""From labelled incidents to a model."""
