//! Named values on vertices.

use pliant_formats::read_attribute;

use super::*;

pub fn values(name: &str, content: impl AsRef<[u8]>, wanted: &str) -> Result<Vec<f64>, ReadError> {
    read_attribute(folder_of(&[(name, content)]).path().join(name), wanted).map(|data| data.values)
}

const PLY: &str = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y
property float z\nproperty list uchar int others\nproperty float soft\nproperty uchar red
property uchar green\nproperty uchar blue\nelement face 1\nproperty list uchar int vertex_indices
end_header\n0 0 0 2 9 9 0.5 255 0 0\n1 0 0 0 1 0 51 0\n0 1 0 1 9 -2 0 0 255\n3 0 1 2\n";

const OBJ: &str = "v 0 0 0 1 0 0\nv 1 0 0 0 0.2 0\nv 0 1 0 0 0 1\n";

const VTK: &str = "# vtk DataFile Version 3.0\n\nASCII\nDATASET POLYDATA\nPOINTS 3 float
0 0 0 1 0 0 0 1 0\nPOLYGONS 1 4\n3 0 1 2\nCELL_DATA 1\nSCALARS soft int\nLOOKUP_TABLE default\n7
POINT_DATA 3\nSCALARS soft float 1\nLOOKUP_TABLE own\n0.5 1 -2\nLOOKUP_TABLE own 1\n0 0 0 1
COLOR_SCALARS color 3\n1 0 0 0 0.2 0 0 0 1\nFIELD more 1\nleft%20arm 1 3 int\n4 5 6\n";

const VTU: &str = r#"<VTKFile><UnstructuredGrid><Piece NumberOfPoints="3" NumberOfCells="1">
<PointData><DataArray Name="soft">0.5 1 -2</DataArray><DataArray Name="bad">?</DataArray>
<DataArray Name="color" NumberOfComponents="3">1 0 0 0 0.2 0 0 0 1</DataArray></PointData>
<Points><DataArray>0 0 0 1 0 0 0 1 0</DataArray></Points><Cells>
<DataArray Name="connectivity">0 1 2</DataArray><DataArray Name="offsets">3</DataArray>
<DataArray Name="types">5</DataArray></Cells></Piece></UnstructuredGrid></VTKFile>"#;

const MSH: &str = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n3\n7 0 0 0\n3 1 0 0\n5 0 1 0
$EndNodes\n$Elements\n1\n1 2 0 7 3 5\n$EndElements
$NodeData\n1\n\"soft\"\n1\n0.0\n3\n0\n1\n3\n3 1\n5 -2\n7 0.5\n$EndNodeData
$NodeData\n1\n\"color\"\n0\n4\n0\n3\n3\n0\n7 1 0 0\n3 0 0.2 0\n5 0 0 1\n$EndNodeData\n";

#[test]
fn each_format_gives_values_in_the_order_of_its_vertices() {
    let obj = format!("{OBJ}f 1 2 3");
    for (name, text) in [
        ("a.ply", PLY),
        ("a.vtk", VTK),
        ("a.vtu", VTU),
        ("a.msh", MSH),
        ("a.obj", &obj),
    ] {
        for text in [text.to_owned(), text.replace('\n', "\r\n")] {
            let color = values(name, &text, "color").unwrap();
            assert_eq!(color, [1., 0., 0., 0., 0.2, 0., 0., 0., 1.], "{name}");
            assert_eq!(values(name, &text, "color.g").unwrap(), [0., 0.2, 0.]);
            assert_refused(values(name, &text, "color.a"), name, "`color`");
            if name != "a.obj" {
                assert_eq!(
                    values(name, &text, "soft").unwrap(),
                    [0.5, 1., -2.],
                    "{name}"
                );
            }
        }
        for end in 0..text.len() {
            let cut = values(name, &text[..end], "color.r");
            // The start of an OBJ file is a whole file of fewer points.
            let is_right = |cut: Vec<f64>| {
                [1., 0., 0.].starts_with(&cut) && (cut.len() == 3 || name == "a.obj")
            };
            assert!(cut.ok().is_none_or(is_right), "{name} {end}");
        }
    }
    assert_eq!(values("a.vtk", VTK, "left arm").unwrap(), [4., 5., 6.]);
}

#[test]
fn a_group_is_zero_and_one() {
    let obj = format!("{OBJ}v 0 0 1\nf 1 2 3\ng side\nf 1 2 4");
    assert_eq!(values("a.obj", &obj, "side").unwrap(), [1., 1., 0., 1.]);
    assert_refused(
        values("a.obj", &obj, "top"),
        "a.obj",
        "it has `color`, `side`",
    );
    assert_refused(
        values("a.obj", &obj, "color"),
        "a.obj",
        "no finite value for vertex 3",
    );
    assert_refused(
        values("a.obj", obj.replace("side", "color"), "color"),
        "a.obj",
        "both",
    );
}

#[test]
fn faults() {
    let two_steps = format!("{MSH}$NodeData\n1\n\"soft\"\n0\n3\n1\n1\n1\n3 8\n$EndNodeData");
    for (name, text, place, words) in [
        ("a.ply", PLY.replace("-2", "nan"), "", "vertex 2"),
        ("a.msh", MSH.replace("3\n3 1\n5", "2\n5"), "", "vertex 1"),
        ("a.msh", MSH.replace("5 -2", "6 -2"), ":24", "node 6"),
        (
            "a.msh",
            MSH.replace("3\n3 1\n5", "9999999\n5"),
            ":22",
            "promises",
        ),
        ("a.msh", two_steps, ":48", "one time step"),
        (
            "a.vtk",
            VTK.replace("left%20arm 1 3", "soft 1 2"),
            ":21",
            "each of 3 points",
        ),
        (
            "a.vtu",
            VTU.replace("1 -2", "1"),
            ":2",
            "2 numbers, where 3",
        ),
    ] {
        assert_refused(values(name, text, "soft"), &format!("{name}{place}"), words);
    }
}
