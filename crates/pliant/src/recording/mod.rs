//! A finished run, read frame by frame.
