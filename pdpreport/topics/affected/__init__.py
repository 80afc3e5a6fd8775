"""Whom the model treats otherwise than the baseline model or a challenger does."""
