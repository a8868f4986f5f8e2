//! Encodes a canvas as an indexed PNG, and rotates such a PNG for the panel that will show it.

use std::io::Cursor;

use png::{BitDepth, ColorType, chunk};
use shelfgraph_domain::esls::esl_type::{Color, Panel, Rotation};

use crate::canvas::Canvas;

#[derive(Debug, thiserror::Error)]
#[error("a stored image cannot be read: {0}")]
pub struct BrokenImage(#[from] png::DecodingError);

pub fn rgb(color: Color) -> [u8; 3] {
    match color {
        Color::White => [255, 255, 255],
        Color::Black => [0, 0, 0],
        Color::Red => [255, 0, 0],
        Color::Yellow => [255, 255, 0],
        Color::Orange => [255, 128, 0],
        Color::Green => [0, 255, 0],
        Color::Blue => [0, 0, 255],
    }
}

impl Canvas {
    pub fn png(&self) -> Vec<u8> {
        let Panel { width, height, colors } = self.panel();
        let palette: Vec<u8> = colors.iter().flat_map(|&color| rgb(color)).collect();
        let depth = BitDepth::from_u8(self.depth() as u8).unwrap_or(BitDepth::Four);
        encode([*width, *height].map(usize::from), depth, &palette, self.bytes())
    }
}

pub fn blank_png(panel: &Panel, rotation: Rotation) -> Vec<u8> {
    let (width, height) = rotation.size((panel.width, panel.height));
    Canvas::white(&Panel { width, height, colors: panel.colors.clone() }).png()
}

pub fn turned_png(png: Vec<u8>, rotation: Rotation) -> Result<Vec<u8>, BrokenImage> {
    if rotation.is_none() {
        return Ok(png);
    }
    let mut reader = png::Decoder::new(Cursor::new(png)).read_info()?;
    let mut source = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let layout = reader.next_frame(&mut source)?;
    let width = layout.width as usize;
    let height = layout.height as usize;
    let depth = layout.bit_depth as usize;
    let size = <[usize; 2]>::from(rotation.size((width, height)));
    let stride = (size[0] * depth).div_ceil(8);
    let shift = |x: usize| 8 - depth - x * depth % 8;
    let mut turned = vec![0; stride * size[1]];
    for (y, row) in source.chunks_exact(layout.line_size).enumerate() {
        for x in (0..width).filter(|x| row[x * depth / 8] != 0) {
            let index = row[x * depth / 8] >> shift(x) & (u8::MAX >> (8 - depth));
            let (to_x, to_y) = match rotation.degrees() {
                90 => (height - 1 - y, x),
                180 => (width - 1 - x, height - 1 - y),
                _ => (y, width - 1 - x),
            };
            turned[to_y * stride + to_x * depth / 8] |= index << shift(to_x);
        }
    }
    Ok(encode(size, layout.bit_depth, reader.info().palette.as_deref().unwrap_or_default(), &turned))
}

fn encode([width, height]: [usize; 2], depth: BitDepth, palette: &[u8], rows: &[u8]) -> Vec<u8> {
    // One call for the whole image is much faster than the encoder's two for each row.
    let deflated = fdeflate::compress_to_vec(&filtered(rows, rows.len() / height));
    let mut png = Vec::with_capacity(deflated.len() + 128);
    let mut encoder = png::Encoder::new(&mut png, width as u32, height as u32);
    encoder.set_color(ColorType::Indexed);
    encoder.set_depth(depth);
    encoder.set_palette(palette);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_chunk(chunk::IDAT, &deflated).and_then(|()| writer.finish()))
        .expect("the header is sound, and a Vec takes any write");
    png
}

/// Applies the PNG filter `Up`, which writes zeros wherever a row repeats the row above. That helps because the
/// deflater compresses only runs of zeros.
fn filtered(rows: &[u8], stride: usize) -> Vec<u8> {
    const UP: u8 = 2;
    let mut filtered = Vec::with_capacity(rows.len() + rows.len() / stride);
    filtered.push(UP);
    filtered.extend_from_slice(&rows[..stride]);
    for (above, row) in rows.chunks_exact(stride).zip(rows[stride..].chunks_exact(stride)) {
        filtered.push(UP);
        filtered.extend(row.iter().zip(above).map(|(byte, above)| byte.wrapping_sub(*above)));
    }
    filtered
}
