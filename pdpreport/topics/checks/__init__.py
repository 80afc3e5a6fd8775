"""The owner's expectations and limits, their waivers, and the model's own constraints."""
