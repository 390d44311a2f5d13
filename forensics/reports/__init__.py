"""A verdict, for a terminal, a program or a ticket."""
