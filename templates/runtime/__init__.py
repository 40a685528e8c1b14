"""What generated tools run on."""
