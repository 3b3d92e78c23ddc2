use std::io::Write;

use flate2::{Compression, write::ZlibEncoder};

use super::*;

pub const LEGACY: &str = "# vtk DataFile Version 2.0\n\nASCII\nDATASET UNSTRUCTURED_GRID\n\
    FIELD FieldData 1\nTIME 1 1 double\n0.5\nPOINTS 5 float\n0 0 0 1 0 0 0 1 0\n0 0 1 0 0 -1.5\n\
    CELLS 3 13\n2 0 1\n4 0 1 2 3\n4 0 2 1 4\nCELL_TYPES 3\n3\n10\n10\nCELL_DATA 3\n";

pub const LEGACY_5: &str = "# vtk DataFile Version 5.1\nvtk output\nASCII\nDATASET POLYDATA\n\
    POINTS 4 double\n0 0 0 1 0 0 0 1 0 1 1 0\nMETADATA\nINFORMATION 0\n\nTRIANGLE_STRIPS 2 4\n\
    OFFSETS vtktypeint64\n0 4\nCONNECTIVITY vtktypeint64\n0 1 2 3\n";

pub const VTU: &str = r#"<?xml version="1.0"?>
<VTKFile type="UnstructuredGrid"><UnstructuredGrid>
<Piece NumberOfPoints="5" NumberOfCells="2">
<Points><DataArray type="Float32" format="ascii">0 0 0 1 0 0 0 1 0 0 0 1 0 0 -1.5</DataArray></Points>
<Cells>
<DataArray type="UInt8" Name="connectivity" format="binary">CAAAAA==AAECAwACAQQ=</DataArray>
<DataArray type="Int32" Name="offsets" format="ascii">4 8</DataArray>
<DataArray type="UInt8" Name="types" format="ascii">10 10</DataArray>
</Cells>
</Piece></UnstructuredGrid></VTKFile>
"#;

/// The points are appended raw and big-endian, if compressed in two blocks.
pub fn raw_vtu(is_compressed: bool) -> Vec<u8> {
    let numbers = POINTS.as_flattened().iter();
    let points: Vec<_> = numbers
        .flat_map(|&number| (number as f32).to_be_bytes())
        .collect();
    let (mut header, mut data, mut root) = (
        vec![60],
        points.clone(),
        r#"byte_order="BigEndian""#.to_owned(),
    );
    if is_compressed {
        (header, data) = (vec![2, 32, 28], Vec::new());
        root += r#" compressor="vtkZLibDataCompressor""#;
        for block in points.chunks(32) {
            let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
            encoder.write_all(block).unwrap();
            let packed = encoder.finish().unwrap();
            header.push(packed.len() as u32);
            data.extend(packed);
        }
    }
    let text = VTU
        .replace("<VTKFile", &format!("<VTKFile {root}"))
        .replace(
            r#""ascii">0 0 0 1 0 0 0 1 0 0 0 1 0 0 -1.5"#,
            r#""appended" offset="0">"#,
        )
        .replace(
            r#""binary">CAAAAA==AAECAwACAQQ="#,
            r#""ascii">0 1 2 3 0 2 1 4"#,
        )
        .replace("</VTKFile>\n", "<AppendedData encoding=\"raw\">\n_");
    let header: Vec<_> = header.into_iter().flat_map(u32::to_be_bytes).collect();
    [
        text.as_bytes(),
        &header,
        &data,
        b"\n</AppendedData></VTKFile>",
    ]
    .concat()
}

#[test]
fn grids_and_strips() {
    assert_eq!(read("a.vtk", LEGACY), Ok(two_tets()));
    assert_eq!(
        surface(read("a.vtk", LEGACY_5)).triangles(),
        [[0, 1, 2], [2, 1, 3]]
    );
    for content in [VTU.into(), raw_vtu(false), raw_vtu(true)] {
        assert_eq!(read("a.vtu", content), Ok(two_tets()));
    }
}

#[test]
fn each_piece_counts_its_own_points() {
    let piece = &VTU[VTU.find("<Piece").unwrap()..VTU.find("</UnstructuredGrid>").unwrap()];
    let Ok(Mesh::Tets(mesh)) = read("a.vtu", VTU.replace(piece, &piece.repeat(2))) else {
        panic!("not a volume");
    };
    assert_eq!(mesh.tets()[2..], [[5, 6, 7, 8], [5, 7, 6, 9]]);
}

#[test]
fn faults() {
    assert_faults(
        "a.vtk",
        LEGACY,
        &[
            (
                "UNSTRUCTURED_GRID",
                "STRUCTURED_POINTS",
                ":4",
                "Tetrahedralize",
            ),
            ("CELLS 3 13", "CELLS 3 14", ":11", "cells hold 13"),
            ("0 2 1 4", "0 2 1 5", ":14", "vertex 5"),
            ("3\n10\n10", "3\n10\n12", ":14", "hexahedra"),
            ("3\n10\n10", "10\n10\n10", ":12", "cannot have 2 points"),
            ("CELL_TYPES 3", "CELL_TYPES 2", ":15", "2 types for 3 cells"),
        ],
    );
    assert_faults(
        "a.vtu",
        VTU,
        &[
            ("Points=\"5", "Points=\"6", ":4", "15 numbers, where 18"),
            ("-1.5", "nan", ":4", "finite"),
            ("AAECAwACAQQ=", "AAEC", ":6", "end early"),
            ("AAECAwACAQQ=", "AAE?", ":6", "base64"),
            (">4 8", ">9 8", ":5", "offsets"),
            ("10 10", "10 13", ": in cell 1", "prisms"),
            ("</Cells>", "</Cell>", ":9", "XML"),
            ("<Cells>", &"<a>".repeat(100_000), ":5", "nested"),
        ],
    );
}
