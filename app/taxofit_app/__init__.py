"""The HTTP API, its client, the web page and the command line."""
