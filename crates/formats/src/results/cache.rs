//! Point caches: a PC2 file, or an OBJ file for each frame.

use std::io::{self, Write};

use glam::DVec3;

use super::{Positions, little_endian, single, unfit};

/// A cache that starts at frame 0, with one sample for each frame.
pub fn write_pc2(
    out: &mut dyn Write,
    (points, samples): (usize, usize),
    positions: Positions,
) -> io::Result<()> {
    let count = |count: usize| match i32::try_from(count) {
        Ok(count) => Ok(count.to_le_bytes()),
        Err(_) => Err(unfit(format!("PC2 cannot count to {count}"))),
    };
    let (first, sampling) = (0_f32.to_le_bytes(), 1_f32.to_le_bytes());
    out.write_all(b"POINTCACHE2\0")?;
    out.write_all(&[count(1)?, count(points)?, first, sampling, count(samples)?].concat())?;
    for frame in positions {
        let points = frame?.into_iter().map(single);
        let points = points.collect::<io::Result<Vec<_>>>()?;
        out.write_all(&little_endian(points.as_flattened()))?;
    }
    Ok(())
}

/// One object. Numbers keep all their bits.
pub fn write_obj(
    out: &mut dyn Write,
    name: &str,
    points: &[DVec3],
    triangles: &[[u32; 3]],
) -> io::Result<()> {
    // OBJ has no escapes, and these would end the line, start a comment or join the next line.
    let is_markup = |own: char| {
        own != ' ' && (own.is_control() || own.is_whitespace() || matches!(own, '#' | '\\'))
    };
    writeln!(out, "o {}", name.replace(is_markup, "_"))?;
    for DVec3 { x, y, z } in points {
        writeln!(out, "v {x:?} {y:?} {z:?}")?;
    }
    for [a, b, c] in triangles {
        writeln!(out, "f {} {} {}", a + 1, b + 1, c + 1)?;
    }
    Ok(())
}
