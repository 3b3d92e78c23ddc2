//! Animated meshes for other programs.
