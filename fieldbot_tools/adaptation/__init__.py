"""`fieldbot adapt`: from recordings without labels to a bundle for their field."""
