"""What each op does, as data."""
