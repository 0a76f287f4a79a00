"""Renders findings. A renderer decides nothing."""
