"""What a fixed camera watches: a work site, or a disassembly line."""
