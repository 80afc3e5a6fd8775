"""Which columns the model reads, and what each one holds."""
