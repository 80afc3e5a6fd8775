"""Whether a model keeps a direction for every possible input: a bound, or two inputs that break it."""
