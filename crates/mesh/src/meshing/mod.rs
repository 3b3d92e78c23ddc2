//! Fills a surface with tetrahedra.
