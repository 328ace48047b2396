"""The steps of an import, all inside one transaction."""
