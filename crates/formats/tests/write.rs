//! The writers, read back by an XML parser.

use std::fs;
use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::DVec3;
use pliant_formats::{DataSet, Field, Grid, Values, write_atomically, write_pvd, write_vtu};
use roxmltree::Document;

const AWKWARD: &str = "a <b> & \"c\" 'd'\t\n\u{3c3}";
const GRID: Grid = Grid {
    points: &[DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z],
    tets: &[[0, 1, 2, 3]],
    triangles: &[[3, 2, 1]],
    point_data: &[],
    cell_data: &[],
};

/// The values of the array `name`, which must be in `parent` and of type `kind`.
fn array<const N: usize, T>(
    document: &Document,
    [parent, name, kind]: [&str; 3],
    value: fn([u8; N]) -> T,
) -> Vec<T> {
    let mut nodes = document.descendants();
    let node = nodes
        .find(|node| node.attribute("Name") == Some(name))
        .unwrap();
    assert!(node.parent().unwrap().has_tag_name(parent));
    assert_eq!(node.attribute("type"), Some(kind));
    let bytes = BASE64_STANDARD.decode(node.text().unwrap()).unwrap();
    let (length, bytes) = bytes.split_first_chunk().unwrap();
    assert_eq!(u64::from_le_bytes(*length), bytes.len() as u64);
    bytes.as_chunks().0.iter().copied().map(value).collect()
}

#[test]
fn a_grid_keeps_its_cells_names_and_bits() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.vtu");
    let scalars = [0.1, -0.0, f64::NAN, 1e-310];
    let tensors = [[11., 22., 33., 12., 13., 23.]; 2];
    let grid = Grid {
        point_data: &[Field {
            name: AWKWARD,
            values: Values::Scalars(&scalars),
        }],
        cell_data: &[
            Field {
                name: "stress",
                values: Values::SymmetricTensors(&tensors),
            },
            Field {
                name: "body",
                values: Values::Integers(&[7, -1]),
            },
        ],
        ..GRID
    };
    write_vtu(&path, &grid).unwrap();
    let text = fs::read_to_string(path).unwrap();
    let file = Document::parse(&text).unwrap();
    let reals = |parent, name| array(&file, [parent, name, "Float64"], f64::from_le_bytes);
    let cells = |name| array(&file, ["Cells", name, "Int64"], i64::from_le_bytes);
    assert_eq!(
        reals("Points", "Points"),
        [0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 0., 1.]
    );
    assert_eq!(cells("connectivity"), [0, 1, 2, 3, 3, 2, 1]);
    assert_eq!(cells("offsets"), [4, 7]);
    assert_eq!(
        array(&file, ["Cells", "types", "UInt8"], u8::from_le_bytes),
        [10, 5]
    );
    assert_eq!(
        array(&file, ["CellData", "body", "Int32"], i32::from_le_bytes),
        [7, -1]
    );
    assert_eq!(
        reals("CellData", "stress")[6..],
        [11., 22., 33., 12., 23., 13.]
    );
    let bits = array(&file, ["PointData", AWKWARD, "Float64"], u64::from_le_bytes);
    assert_eq!(bits, scalars.map(f64::to_bits));
}

#[test]
fn a_collection_is_replaced_as_it_grows() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("result.pvd");
    let mut written = Vec::new();
    for (part, time) in [0.0, 1e-7, 1.0 / 60.0].into_iter().enumerate() {
        written.push(DataSet {
            time,
            part,
            name: AWKWARD.to_owned(),
            file: AWKWARD.to_owned(),
        });
        write_pvd(&path, &written).unwrap();
        let text = fs::read_to_string(&path).unwrap();
        let file = Document::parse(&text).unwrap();
        let nodes = file
            .descendants()
            .filter(|node| node.has_tag_name("DataSet"));
        let read = nodes.map(|node| DataSet {
            time: node.attribute("timestep").unwrap().parse().unwrap(),
            part: node.attribute("part").unwrap().parse().unwrap(),
            name: node.attribute("name").unwrap().to_owned(),
            file: node.attribute("file").unwrap().to_owned(),
        });
        assert_eq!(read.collect::<Vec<_>>(), written);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.vtu");
    fs::write(&path, "old").unwrap();
    let field = |name| Field {
        name,
        values: Values::Integers(&[1, 2]),
    };
    let full = write_atomically(&path, |out| {
        out.write_all(&[0; 100_000])?;
        Err(io::ErrorKind::StorageFull.into())
    });
    let timeless = DataSet {
        time: f64::NAN,
        part: 0,
        name: "a".to_owned(),
        file: "a".to_owned(),
    };
    let write = |grid: Grid| write_vtu(&path, &grid);
    for (result, words) in [
        (full, "free some space"),
        (
            write(Grid {
                point_data: &[field("a")],
                ..GRID
            }),
            "2 values, not 4",
        ),
        (
            write(Grid {
                cell_data: &[field("a"); 2],
                ..GRID
            }),
            "used twice",
        ),
        (
            write(Grid {
                cell_data: &[field("\0")],
                ..GRID
            }),
            "XML cannot hold",
        ),
        (
            write(Grid {
                triangles: &[[0, 1, 4]],
                ..GRID
            }),
            "point 4 of 4",
        ),
        (write_pvd(&path, &[timeless]), "NaN"),
        (write_vtu(folder.path().join("none/a.vtu"), &GRID), "folder"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(
            message.contains("a.vtu") && message.contains(words),
            "{message}"
        );
    }
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
