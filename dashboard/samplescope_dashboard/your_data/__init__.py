"""Example tables. Programs exported from the page import them from here."""
