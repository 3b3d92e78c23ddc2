//! The frames of a report, streamed to a file that thins itself.
//!
//! The file is [`MAGIC`] and then records: the model, and the frames in order of time. A record is a
//! CRC-32 of the rest of it, a [`Label`], and a deflated packet. Whatever follows the last sound
//! record is ignored, so a run may be killed at any moment.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use super::packet::deflate;
use super::{encode_frame, encode_model};
use crate::wording::tidy;
use crate::{Error, ErrorKind, Result, World};

pub(crate) const REEL: &str = "report.reel";
/// The number rises whenever the viewer could misread an older packet.
const MAGIC: &[u8; 16] = b"pliant reel 1\r\n\0";
/// The bytes of packets in a report. In base64, with the plots, that is a page of under 25 MB.
const BUDGET: u64 = 16_000_000;
/// A browser holds the frames inflated, in at most this many times the budget...
const INFLATION: u64 = 16;
/// ...and is given no more of them than this.
const MOST_FRAMES: u64 = 2000;
const LABEL: usize = 32;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Label {
    /// The frame's number in the run.
    pub frame: u64,
    pub time: f64,
    inflated: u64,
    length: u64,
}

pub(super) struct Record {
    pub label: Label,
    pub packet: Vec<u8>,
}

/// All that a reel holds, which is never much more than twice the budget.
pub(super) struct Contents {
    pub model: Record,
    pub frames: Vec<Record>,
}

#[derive(Debug)]
pub(crate) struct Reel {
    path: PathBuf,
    file: File,
    /// The bytes of the whole records so far.
    length: u64,
    /// What the frames may cost, and what they do.
    allowance: u64,
    cost: u64,
    /// Only frames whose number this divides are wanted.
    stride: u64,
    last_time: f64,
}

impl Reel {
    /// An empty reel in place of any other.
    pub fn create(folder: &Path, world: &World) -> Result<Self> {
        let path = folder.join(REEL);
        let model = Record::new(0, 0.0, &encode_model(world)).map_err(unwritable(&path))?;
        let frames = Vec::new();
        Self::holding(path, Contents { model, frames }, 1)
    }

    /// The reel of a run that goes on after this many frames, as it was when it had them.
    pub fn reopen(folder: &Path, world: &World, frames: usize) -> Result<Self> {
        let path = folder.join(REEL);
        let Ok(mut contents) = Contents::read(&path) else {
            return Self::create(folder, world);
        };
        let stride = contents.stride();
        (contents.frames).retain(|own| own.label.frame < frames as u64);
        Self::holding(path, contents, stride)
    }

    /// Adds the world as the frame of this number, unless the reel is too full for it.
    pub fn push(&mut self, world: &World, frame: usize) -> Result<()> {
        if (frame as u64).is_multiple_of(self.stride) {
            self.push_last(world, frame)?;
        }
        self.make_room()
    }

    /// Adds it in any case, unless it is there already.
    pub fn push_last(&mut self, world: &World, frame: usize) -> Result<()> {
        let time = tidy(world.time());
        if time <= self.last_time {
            return Ok(());
        }
        let record = Record::new(frame as u64, time, &encode_frame(world));
        self.append(&record.map_err(unwritable(&self.path))?)
    }

    fn append(&mut self, record: &Record) -> Result<()> {
        let bytes = record.bytes();
        if let Err(cause) = self.file.write_all(&bytes) {
            // Half a record would hide all later ones. The first failure is the one to report.
            let _ = self.file.set_len(self.length);
            return Err(unwritable(&self.path)(cause));
        }
        self.length += bytes.len() as u64;
        self.cost += record.label.cost();
        self.last_time = record.label.time;
        Ok(())
    }

    /// Drops every second frame at twice the allowance, so that what is left still fills a page.
    fn make_room(&mut self) -> Result<()> {
        if self.cost > 2 * self.allowance {
            let contents = Contents::read(&self.path).map_err(unwritable(&self.path))?;
            *self = Self::holding(self.path.clone(), contents, self.stride.saturating_mul(2))?;
        }
        Ok(())
    }

    fn holding(path: PathBuf, mut contents: Contents, stride: u64) -> Result<Self> {
        (contents.frames).retain(|own| own.label.frame.is_multiple_of(stride));
        let records = || std::iter::once(&contents.model).chain(&contents.frames);
        pliant_formats::write_atomically(&path, |out| {
            out.write_all(MAGIC)?;
            records().try_for_each(|record| out.write_all(&record.bytes()))
        })
        .map_err(|cause| Error::new(ErrorKind::Write, cause.to_string()))?;
        let file = (File::options().append(true).open(&path)).map_err(unwritable(&path))?;
        let labels = || contents.frames.iter().map(|own| own.label);
        Ok(Self {
            length: file.metadata().map_err(unwritable(&path))?.len(),
            allowance: contents.allowance(),
            cost: labels().map(Label::cost).sum(),
            stride,
            last_time: (labels().next_back()).map_or(f64::NEG_INFINITY, |own| own.time),
            path,
            file,
        })
    }
}

impl Contents {
    pub fn read(path: &Path) -> io::Result<Self> {
        // Opening a pipe would wait for ever.
        let damaged = || io::Error::other("it is damaged, or from another version of Pliant");
        if !fs::metadata(path)?.is_file() {
            return Err(damaged());
        }
        let (mut input, mut magic) = (BufReader::new(File::open(path)?), [0; MAGIC.len()]);
        if input.read_exact(&mut magic).is_err() || &magic != MAGIC {
            return Err(damaged());
        }
        let mut records = std::iter::from_fn(|| Record::read(&mut input));
        Ok(Self {
            model: records.next().ok_or_else(damaged)?,
            frames: records.collect(),
        })
    }

    /// Keeps the first frame, the last, and as many evenly spaced ones as a page has room for.
    pub fn thin(&mut self) {
        let last = self.frames.len().saturating_sub(1);
        let is_kept = |at: usize, stride: usize| at.is_multiple_of(stride) || at == last;
        let fits = |&stride: &usize| {
            let kept = (0..self.frames.len()).filter(|&at| is_kept(at, stride));
            kept.map(|at| self.frames[at].label.cost()).sum::<u64>() <= self.allowance()
        };
        let stride = (1..=last).find(fits).unwrap_or(last.max(1));
        let mut places = 0..;
        (self.frames).retain(|_| places.next().is_some_and(|at| is_kept(at, stride)));
    }

    /// The first and the last number of each stretch of frames that a run had lost when it was resumed.
    pub fn losses(&self) -> Vec<[u64; 2]> {
        let (stride, numbers) = (self.stride(), self.frames.iter().map(|own| own.label.frame));
        let following = std::iter::once(0).chain(numbers.clone().map(|own| own.saturating_add(1)));
        (following.zip(numbers))
            .filter(|&(first, kept)| kept.saturating_sub(first) >= stride)
            .map(|(first, kept)| [first, kept - 1])
            .collect()
    }

    /// The usual gap between frames: the last may be less, and one across a loss more.
    fn stride(&self) -> u64 {
        let gap = |pair: &[Record]| pair[1].label.frame.saturating_sub(pair[0].label.frame);
        let mut gaps = Vec::from_iter(self.frames.windows(2).map(gap));
        gaps.sort_unstable();
        let usual = gaps.get(gaps.len() / 2);
        (usual.and_then(|own| own.checked_next_power_of_two())).unwrap_or(1)
    }

    /// A very large model still gets its first and last frames.
    fn allowance(&self) -> u64 {
        BUDGET
            .saturating_sub(self.model.label.length)
            .max(BUDGET / 4)
    }
}

impl Label {
    fn cost(self) -> u64 {
        (self.length.max(self.inflated / INFLATION)).clamp(BUDGET / MOST_FRAMES, BUDGET)
    }
}

impl Record {
    fn new(frame: u64, time: f64, packet: &[u8]) -> io::Result<Self> {
        let (inflated, packet) = (packet.len() as u64, deflate(packet)?);
        let length = packet.len() as u64;
        let label = Label {
            frame,
            time,
            inflated,
            length,
        };
        Ok(Self { label, packet })
    }

    fn bytes(&self) -> Vec<u8> {
        let label = self.label;
        let words = [
            label.frame,
            label.time.to_bits(),
            label.inflated,
            label.length,
        ];
        let words = words.map(u64::to_le_bytes);
        let sum = checksum(words.as_flattened(), &self.packet);
        [&sum, words.as_flattened(), &self.packet].concat()
    }

    fn read(input: &mut impl Read) -> Option<Self> {
        let (mut sum, mut words) = ([0; 4], [[0; 8]; LABEL / 8]);
        input.read_exact(&mut sum).ok()?;
        input.read_exact(words.as_flattened_mut()).ok()?;
        let [frame, time, inflated, length] = words.map(u64::from_le_bytes);
        let mut packet = Vec::new();
        input.take(length).read_to_end(&mut packet).ok()?;
        let label = Label {
            frame,
            time: f64::from_bits(time),
            inflated,
            length,
        };
        (sum == checksum(words.as_flattened(), &packet)).then_some(Self { label, packet })
    }
}

fn checksum(label: &[u8], packet: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(label);
    hasher.update(packet);
    hasher.finalize().to_le_bytes()
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| {
        let message = format!("cannot write {}: {cause}", path.display());
        Error::new(ErrorKind::Write, message)
            .with_remedy("choose a folder that can be written to, on a disk with space")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Rigid, Scene, SphereShape};

    fn world() -> World {
        let mut scene = Scene::default();
        (scene.add_rigid("ball", Rigid::new(SphereShape::new(0.1)))).unwrap();
        World::with_threads(&scene, 1).unwrap()
    }

    fn numbers(contents: &Contents) -> Vec<u64> {
        contents.frames.iter().map(|own| own.label.frame).collect()
    }

    #[test]
    fn a_reel_cut_anywhere_keeps_its_whole_frames_and_goes_on() {
        let (folder, mut world) = (tempfile::tempdir().unwrap(), world());
        let path = folder.path().join(REEL);
        let mut reel = Reel::create(folder.path(), &world).unwrap();
        let (mut ends, start) = (vec![reel.length as usize], world.snapshot());
        for frame in 0..4 {
            reel.push(&world, frame).unwrap();
            reel.push_last(&world, frame).unwrap();
            ends.push(reel.length as usize);
            world.step(1).unwrap();
        }
        let whole = fs::read(&path).unwrap();
        for cut in (0..whole.len()).step_by(23).chain([whole.len()]) {
            fs::write(&path, &whole[..cut]).unwrap();
            let found = Contents::read(&path).ok().map(|own| own.frames.len());
            assert_eq!(found, ends.iter().rposition(|&end| end <= cut));
        }
        fs::write(&path, &whole[..whole.len() - 5]).unwrap();
        world.restore(&start).unwrap();
        world.step(1).unwrap();
        let mut reel = Reel::reopen(folder.path(), &world, 2).unwrap();
        for frame in 2..4 {
            world.step(1).unwrap();
            reel.push(&world, frame).unwrap();
        }
        assert_eq!(fs::read(&path).unwrap(), whole);
        let losses = || Contents::read(&path).unwrap().losses();
        assert!(losses().is_empty());
        for (kept, lost) in [(ends[2] + 9, [2, 3]), (3, [0, 3])] {
            fs::write(&path, &whole[..kept]).unwrap();
            let mut reel = Reel::reopen(folder.path(), &world, 4).unwrap();
            for frame in 4..7 {
                world.step(1).unwrap();
                reel.push(&world, frame).unwrap();
            }
            assert_eq!(losses(), [lost]);
        }
    }

    #[test]
    fn a_long_run_stays_in_bounds_and_is_thinned_evenly() {
        let folder = tempfile::tempdir().unwrap();
        let mut reel = Reel::create(folder.path(), &world()).unwrap();
        for frame in 0..=1001_u64 {
            if frame.is_multiple_of(reel.stride) || frame == 1001 {
                let mut record = Record::new(frame, frame as f64, &[]).unwrap();
                (record.packet, record.label.length) = (vec![0; 200_000], 200_000);
                reel.append(&record).unwrap();
                if frame < 1001 {
                    reel.make_room().unwrap();
                }
                assert!(fs::metadata(&reel.path).unwrap().len() <= 2 * BUDGET + 200_000);
            }
        }
        let mut contents = Contents::read(&reel.path).unwrap();
        assert!(contents.losses().is_empty());
        contents.thin();
        let even = (0..=1000).step_by(16).chain([1001]);
        assert_eq!(numbers(&contents), Vec::from_iter(even));
    }
}
