//! A running world, served to a page.
