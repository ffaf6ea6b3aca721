"""Value types, geometry and settings that every other package builds on."""
