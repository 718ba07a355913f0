"""Offline evaluation: datasets of cases, scored and compared."""
