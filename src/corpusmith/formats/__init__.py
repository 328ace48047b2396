"""All reading and writing of files, one module for each format."""
