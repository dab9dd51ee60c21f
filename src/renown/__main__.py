"""`python -m renown`."""

from renown.cli.main import main

main()
