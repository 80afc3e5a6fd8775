"""The document in Word's terms: a template, its fields, and the blocks laid out in it."""
