"""The Django project: settings, addresses, the `praxino` command and the process supervisor."""
