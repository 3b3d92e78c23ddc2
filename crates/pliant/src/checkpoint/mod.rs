//! A world on disk.
