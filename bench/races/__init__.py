"""The races. Each takes a Track and returns an Outcome."""
