//! Animated GIFs, which loop for ever with one palette.

use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use gif::{Encoder, EncodingError, Frame, Repeat};

use super::disk;
use crate::error::Result;
use crate::memory;

/// Viewers play a delay of under two hundredths of a second as ten.
pub const FASTEST_RATE: f64 = 50.0;

/// What all the frames of a GIF share.
pub struct Animation<'a> {
    pub width: u16,
    pub height: u16,
    /// The red, green and blue of 256 colours.
    pub palette: &'a [u8; 768],
    /// Frames a second, up to [`FASTEST_RATE`].
    pub rate: f64,
    pub frames: usize,
}

impl Animation<'_> {
    /// Adds the frame `index`, as rows of colours, to a file that has those before it. For the first, the file is empty.
    pub fn append(&self, file: &Path, index: usize, pixels: &[u8]) -> Result<()> {
        // A code has 12 bits at most, and there is the encoder's own buffer, ours, and the room that they grow into.
        memory::expect_room("a frame of the GIF", 12 * pixels.len())?;
        let bytes = self.encode(index, pixels).map_err(|cause| match cause {
            EncodingError::OutOfMemory => memory::exhausted("host", "a frame of the GIF", pixels.len()),
            cause => disk::unwritten(cause),
        })?;
        self.store(file, index, &bytes).map_err(disk::unwritten)
    }

    /// The bytes from this frame to the file's end, with the header before the first.
    fn encode(&self, index: usize, pixels: &[u8]) -> std::result::Result<Vec<u8>, EncodingError> {
        let mut encoder = Encoder::new(Vec::new(), self.width, self.height, self.palette)?;
        encoder.set_repeat(Repeat::Infinite)?;
        if index > 0 {
            encoder.get_mut().clear();
        }
        for delay in self.delays(index) {
            let (width, height) = (self.width, self.height);
            encoder.write_frame(&Frame { width, height, delay, buffer: pixels.into(), ..Frame::default() })?;
        }
        encoder.into_inner()
    }

    /// How long a frame stays, in hundredths of a second. Its start and its end are rounded, and not its length, so the
    /// errors do not add up. A frame that stays for longer than a GIF can say is shown again.
    fn delays(&self, index: usize) -> impl Iterator<Item = u16> {
        let start = |index: usize| (100.0 * index as f64 / self.rate).round() as u64;
        let length = start(index + 1) - start(index);
        let showings = length.div_ceil(u16::MAX.into());
        (0..showings).map(move |showing| ((length + showing) / showings) as u16)
    }

    fn store(&self, file: &Path, index: usize, bytes: &[u8]) -> io::Result<()> {
        let mut file = disk::reopen(file)?;
        if index > 0 {
            // The last byte says that the GIF ends there.
            file.seek(SeekFrom::End(-1))?;
        }
        file.write_all(bytes)?;
        if index + 1 == self.frames { disk::finish(&file) } else { Ok(()) }
    }
}
