"""The release's number, which run files record."""

VERSION = "1.1.0"
