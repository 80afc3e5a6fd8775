"""The model beside its baselines, its challengers, other samples and segments."""
