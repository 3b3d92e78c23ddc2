//! Deformable solids and the machines that touch them.
