//! Forces for a haptic device, at a fixed cost for each tick.
