"""The haptic loop."""
