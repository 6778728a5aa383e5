"""Access to the PostgreSQL server and to the model under test."""
