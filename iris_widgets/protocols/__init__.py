"""Differentiation protocols, the design of the next screen, and reading that screen back."""
