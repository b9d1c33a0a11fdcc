"""Finds the mounting, the delay and the hull mask from one recording."""
