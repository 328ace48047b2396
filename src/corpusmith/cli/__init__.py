"""The command line: parse a command, call the library, show the result."""
