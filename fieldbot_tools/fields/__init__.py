"""A field's file at a desk: exports, the shift report and merging."""
