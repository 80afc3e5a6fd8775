"""Judgements in words."""
