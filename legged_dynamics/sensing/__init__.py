"""From messages to aligned, checked sensor samples."""
