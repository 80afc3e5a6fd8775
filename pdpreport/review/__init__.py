"""Judgements on results: shapes, sentences, findings and checks."""
