"""The `fieldbot` command."""
