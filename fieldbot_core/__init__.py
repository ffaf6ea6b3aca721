"""Value types, geometry and settings that every other package builds on."""

__version__ = "0.7.2"
