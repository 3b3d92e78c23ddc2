//! One OBJ file for each frame, named by a pattern in which `####` or `*` stands for its number.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use glam::DVec3;

use crate::read::error::{Place, ReadError, Spot, quoted};
use crate::read::files::{is_file, names_beside};
use crate::read::input::Text;
use crate::read::obj;

pub fn read(pattern: &Path) -> Result<Vec<Vec<DVec3>>, ReadError> {
    let files = sequence_files(pattern)?;
    if files == [pattern] {
        let remedy = "put `####` for the frame's number, as in `walk_####.obj`";
        return Err(Spot(pattern, Place::File).error("one OBJ file is no animation", remedy));
    }
    let remedy = "export every frame from one mesh, and keep its vertex order";
    let (mut frames, mut first_edges) = (Vec::<Vec<DVec3>>::new(), HashSet::<[u32; 2]>::new());
    for path in &files {
        let file = Spot(path, Place::File);
        let (vertices, edges) = obj::read_frame(&Text::open(path)?)?;
        let count = vertices.len();
        match frames.first().map(Vec::len) {
            _ if count == 0 => return Err(file.damaged("the file has no vertices")),
            None => first_edges.extend(&edges),
            Some(first) if first != count => {
                let cause = format!("this frame has {count} vertices, but the first has {first}");
                return Err(file.error(cause, remedy));
            }
            Some(_) => {}
        }
        // Quadrilaterals that are cut anew in each frame keep two thirds of the edges.
        let kept = edges.iter().filter(|&edge| first_edges.contains(edge));
        if !first_edges.is_empty() && 2 * kept.count() < edges.len() {
            let cause = "the faces of this frame join other vertices than those of the first";
            return Err(file.error(cause, remedy));
        }
        frames.push(vertices);
    }
    Ok(frames)
}

/// The files that a pattern stands for, by their numbers. Any other path gives itself.
pub fn sequence_files(path: impl AsRef<Path>) -> Result<Vec<PathBuf>, ReadError> {
    const MARKS: [char; 2] = ['#', '*'];
    let path = path.as_ref();
    let spot = Spot(path, Place::File);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (Some(start), false) = (name.find(MARKS), is_file(path)) else {
        return Ok(vec![path.to_owned()]);
    };
    let (before, after) = (&name[..start], name[start..].trim_start_matches(MARKS));
    if after.contains(MARKS) {
        let remedy = "put one `*` or one run of `#` where the frame's number is";
        return Err(spot.error("the pattern has two places for a number", remedy));
    }
    let unlisted = |error| spot.error(format!("cannot list the folder: {error}"), "check the path");
    let mut found = Vec::new();
    for own in names_beside(path).map_err(unlisted)? {
        let own = own.to_string_lossy().into_owned();
        let middle = own.strip_prefix(before);
        let Some(middle) = middle.and_then(|rest| rest.strip_suffix(after)) else {
            continue;
        };
        // `*` may also cover text before the number.
        let text = match name.contains('*') {
            true => middle.trim_end_matches(|letter: char| letter.is_ascii_digit()),
            false => "",
        };
        if let (Ok(number), false) = (middle[text.len()..].parse(), own.starts_with("._")) {
            found.push((text.to_owned(), number, own));
        }
    }
    found.sort();
    check_numbers(spot, &found)?;
    let paths = found.iter().map(|(.., own)| path.with_file_name(own));
    Ok(paths.collect())
}

/// Each file is the text before its number, the number, and its name.
fn check_numbers(spot: Spot, files: &[(String, i64, String)]) -> Result<(), ReadError> {
    if files.is_empty() {
        let remedy = "check the path; `####` or `*` stands for the frame's number";
        return Err(spot.error("no file fits the pattern", remedy));
    }
    for [(text, number, name), (next_text, next, next_name)] in files.array_windows() {
        let (fault, remedy) = match next.abs_diff(*number) {
            _ if text != next_text => ("are of different sequences", "spell out more of the name"),
            0 => ("have the same number", "remove one of them"),
            1 => continue,
            _ => (
                "have no frame between them",
                "export the missing frames, or number the files without gaps",
            ),
        };
        let cause = format!("{} and {} {fault}", quoted(name), quoted(next_name));
        return Err(spot.error(cause, remedy));
    }
    Ok(())
}
