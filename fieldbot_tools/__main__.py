"""`python -m fieldbot_tools` is the `fieldbot` command."""

from fieldbot_tools.cli.main import main

main()
