//! A probe that touches a body a thousand times a second.
