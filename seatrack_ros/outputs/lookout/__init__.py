"""The crew's page and the record."""
