"""The networks of the papers that Fieldbot follows, where they are more than a variant of its own."""
