//! Decodes PNG and JPEG files. The limits are checked before any pixel is decoded.

use std::io::Cursor;

use image::imageops::FilterType;
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, Limits, RgbaImage, imageops};
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::{Checked, Code, Refusal, at_most};

use super::Fit;

/// The most pixels that a picture may have, which is a little over 4,096 × 4,096.
pub(super) const PIXELS: usize = 17_000_000;
const SIDE: usize = 16_384;

/// Checks a picture that a caller sent, and returns its size after its orientation is applied.
pub fn accept_picture(bytes: &[u8]) -> Checked<(u32, u32)> {
    at_most(bytes.len(), limits::UPLOAD_BYTES.get(), "bytes of picture")?;
    decode(bytes).map(|picture| (picture.width(), picture.height()))
}

fn broken(error: ImageError) -> Refusal {
    match error {
        ImageError::Limits(_) => Refusal::new(Code::TooLarge, "the picture needs too much memory; scale it down"),
        _ => {
            Refusal::new(Code::InvalidFile, format!("the picture is not a sound PNG or JPEG ({error}); save it again"))
        }
    }
}

/// Returns a decoder that has read only the header, and has checked the picture's size.
pub(super) fn decoder(bytes: &[u8]) -> Checked<impl ImageDecoder> {
    let mut reader =
        ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| broken(error.into()))?;
    let mut limits = Limits::default();
    limits.max_alloc = Some(32 << 20);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(broken)?;
    let (width, height) = decoder.dimensions();
    at_most(width.max(height) as usize, SIDE, "pixels on a side of a picture")
        .and_then(|()| at_most(width as usize * height as usize, PIXELS, "pixels in a picture"))
        .map_err(|refusal| refusal.cured("scale it down"))?;
    Ok(decoder)
}

fn decode(bytes: &[u8]) -> Checked<DynamicImage> {
    let mut decoder = decoder(bytes)?;
    let orientation = decoder.orientation().map_err(broken)?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(broken)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// Decodes and scales a picture. The result has premultiplied alpha, and has exactly this size.
pub fn fitted_picture(bytes: &[u8], size: [u32; 2], fit: Fit) -> Checked<RgbaImage> {
    let mut source = decode(bytes)?.into_rgba8();
    for image::Rgba([color @ .., alpha]) in source.pixels_mut().filter(|pixel| pixel[3] < u8::MAX) {
        *color = color.map(|part| (u16::from(part) * u16::from(*alpha) / 255) as u8);
    }
    let whole = [source.width(), source.height()];
    let scale = fit.scale(whole.map(|side| side as f32), size.map(|side| side as f32));
    let taken = [0, 1].map(|axis| ((size[axis] as f32 / scale[axis]).round() as u32).clamp(1, whole[axis]));
    let shown = [0, 1].map(|axis| ((taken[axis] as f32 * scale[axis]).round() as u32).clamp(1, size[axis]));
    let cropped = imageops::crop_imm(&source, (whole[0] - taken[0]) / 2, (whole[1] - taken[1]) / 2, taken[0], taken[1]);
    // The picture is first reduced with a cheap method, because the filter needs 16 bytes for each pixel of the old
    // width times the new height.
    let coarse = imageops::thumbnail(&*cropped, taken[0].min(2 * shown[0]), taken[1].min(2 * shown[1]));
    let scaled = imageops::resize(&coarse, shown[0], shown[1], FilterType::Triangle);
    let mut fitted = RgbaImage::new(size[0], size[1]);
    imageops::replace(&mut fitted, &scaled, ((size[0] - shown[0]) / 2).into(), ((size[1] - shown[1]) / 2).into());
    Ok(fitted)
}
