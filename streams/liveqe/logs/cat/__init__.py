"""The exports of CAT tools."""
