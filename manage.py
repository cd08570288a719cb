#!/usr/bin/env python
"""The `praxino` command, under Django's usual name."""

from server.cli import main

if __name__ == "__main__":
    main()
