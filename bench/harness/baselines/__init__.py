"""The classifiers that connotation is compared with."""
