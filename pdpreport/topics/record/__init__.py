"""The methods, the glossary, the record and the sign-off."""
