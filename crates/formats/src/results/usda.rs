//! USD as text: a mesh for each body under `/World`, with samples in time.

use std::collections::BTreeSet;
use std::io::{self, Write};

use glam::{DQuat, DVec3};

use super::names::identifier;
use super::{Actor, Movement, Placement, Positions, bounds, single};

/// A stage that is being written.
pub struct Usda<'a> {
    out: &'a mut dyn Write,
    codes: Vec<f64>,
    names: BTreeSet<String>,
}

impl<'a> Usda<'a> {
    /// Starts a stage with samples at `times`, in seconds, and `rate` time codes in a second.
    pub fn start(out: &'a mut dyn Write, times: &[f64], rate: f64) -> io::Result<Self> {
        let code = |time: &f64| match time * rate {
            code if (code - code.round()).abs() < 1e-6 => code.round(),
            code => code,
        };
        let codes = Vec::from_iter(times.iter().map(code));
        let [start, end] = [codes.first(), codes.last()].map(|own| own.map_or(0.0, |&own| own));
        write!(
            out,
            r#"#usda 1.0
(
    defaultPrim = "World"
    upAxis = "Z"
    metersPerUnit = 1
    timeCodesPerSecond = {rate:?}
    framesPerSecond = {rate:?}
    startTimeCode = {start:?}
    endTimeCode = {end:?}
)

def Xform "World"
{{
"#
        )?;
        let names = BTreeSet::new();
        Ok(Self { out, codes, names })
    }

    /// Adds a body.
    pub fn add(&mut self, actor: Actor, movement: Movement) -> io::Result<()> {
        let (prim, name) = (identifier(actor.name, &mut self.names), quoted(actor.name));
        let kind = match actor.triangles {
            [] => "Points",
            _ => "Mesh",
        };
        let (out, [red, green, blue]) = (&mut *self.out, actor.color);
        writeln!(out, "  def {kind} \"{prim}\" (displayName = {name})\n  {{")?;
        let color = format!("[({red}, {green}, {blue})]");
        writeln!(out, "    color3f[] primvars:displayColor = {color}")?;
        if !actor.triangles.is_empty() {
            let counts = vec![3; actor.triangles.len()];
            let corners = actor.triangles.as_flattened();
            writeln!(out, "    uniform token subdivisionScheme = \"none\"")?;
            writeln!(out, "    int[] faceVertexCounts = {counts:?}")?;
            writeln!(out, "    int[] faceVertexIndices = {corners:?}")?;
        }
        // Values without a time, for readers that ask for none.
        let points = singles(actor.points)?;
        write_points(out, "    point3f[] points = ", &points, "")?;
        write_points(out, "    float3[] extent = ", &bounds(&points), "")?;
        match movement {
            Movement::Rigid(placements) => self.place(placements)?,
            Movement::Deforming(positions) => self.deform(positions)?,
        }
        writeln!(self.out, "  }}")
    }

    /// Ends the stage.
    pub fn finish(self) -> io::Result<()> {
        writeln!(self.out, "}}")
    }

    fn place(&mut self, placements: &[Placement]) -> io::Result<()> {
        let shift = |own: &Placement| format!("{:?}", <(f64, f64, f64)>::from(own.position));
        let turn = |own: &Placement| {
            let DQuat { x, y, z, w } = own.rotation;
            format!("{:?}", (w, x, y, z))
        };
        let out = &mut *self.out;
        let values = [
            (
                "double3 xformOp:translate",
                shift as fn(&Placement) -> String,
            ),
            ("quatd xformOp:orient", turn),
        ];
        for (attribute, value) in values {
            writeln!(out, "    {attribute} = {}", value(&placements[0]))?;
            if placements.len() > 1 {
                writeln!(out, "    {attribute}.timeSamples = {{")?;
                for (code, placement) in self.codes.iter().zip(placements) {
                    writeln!(out, "      {code:?}: {},", value(placement))?;
                }
                writeln!(out, "    }}")?;
            }
        }
        let order = r#"["xformOp:translate", "xformOp:orient"]"#;
        writeln!(out, "    uniform token[] xformOpOrder = {order}")
    }

    fn deform(&mut self, positions: Positions) -> io::Result<()> {
        let (out, mut extents) = (&mut *self.out, Vec::new());
        writeln!(out, "    point3f[] points.timeSamples = {{")?;
        for (code, points) in self.codes.iter().zip(positions) {
            let points = singles(&points?)?;
            write_points(out, &format!("      {code:?}: "), &points, ",")?;
            extents.push(bounds(&points));
        }
        writeln!(out, "    }}\n    float3[] extent.timeSamples = {{")?;
        for (code, extent) in self.codes.iter().zip(extents) {
            write_points(out, &format!("      {code:?}: "), &extent, ",")?;
        }
        writeln!(out, "    }}")
    }
}

fn singles(points: &[DVec3]) -> io::Result<Vec<[f32; 3]>> {
    points.iter().copied().map(single).collect()
}

fn write_points(
    out: &mut dyn Write,
    before: &str,
    points: &[[f32; 3]],
    after: &str,
) -> io::Result<()> {
    let tuples = Vec::from_iter(points.iter().map(|&[x, y, z]| (x, y, z)));
    writeln!(out, "{before}{tuples:?}{after}")
}

fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => quoted.extend(['\\', letter]),
            _ if letter.is_ascii_control() => quoted += &format!("\\{:03o}", u32::from(letter)),
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}
