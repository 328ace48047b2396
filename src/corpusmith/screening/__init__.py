"""Grading answers to checks, and judging workers."""
