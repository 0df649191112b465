"""Declaring, checking and encoding what a person chooses, and the registry of choices."""
