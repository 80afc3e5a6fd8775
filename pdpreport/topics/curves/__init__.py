"""Each feature's curve: its shape, its chart, and which of its turns are real."""
