"""The page for a tablet in the cab, and its server."""
