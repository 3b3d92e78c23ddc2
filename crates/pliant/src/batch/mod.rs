//! Many worlds that step together.
