//! Checks the image of an outside renderer. The image is either accepted with exactly its own pixels, or refused.

use std::io::Cursor;

use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageDecoder, Limits};
use shelfgraph_domain::esls::esl_type::Panel;
use shelfgraph_domain::labels::Hash;
use shelfgraph_domain::refusal::{Checked, Code, Refusal};

use crate::canvas::{Canvas, Index};
use crate::indexed_png::rgb;

/// Returns the hash of the image's pixels, and the indexed PNG that the server would have made of them.
pub fn accept_image(png: &[u8], panel: &Panel) -> Checked<(Hash, Vec<u8>)> {
    let refusal = |message: String| Refusal::new(Code::InvalidImage, message);
    let broken = |error| refusal(format!("the image is not a sound PNG ({error}); encode it again"));
    let mut limits = Limits::default();
    limits.max_alloc = Some(16 << 20);
    let decoder = PngDecoder::with_limits(Cursor::new(png), limits).map_err(broken)?;
    let (width, height) = decoder.dimensions();
    let wanted = (u32::from(panel.width), u32::from(panel.height));
    if (width, height) != wanted {
        let (across, down) = wanted;
        return Err(refusal(format!("the image is {width} × {height}; draw it at the panel's {across} × {down}")));
    }
    let palette = Vec::from_iter(panel.colors.iter().map(|&color| rgb(color)));
    let mut canvas = Canvas::white(panel);
    for (x, y, pixel) in DynamicImage::from_decoder(decoder).map_err(broken)?.into_rgba8().enumerate_pixels() {
        let [color @ .., alpha] = pixel.0;
        let Some(index) = palette.iter().position(|&had| had == color).filter(|_| alpha == u8::MAX) else {
            let hex = |[red, green, blue]: [u8; 3]| format!("#{red:02x}{green:02x}{blue:02x}");
            let found = if alpha == u8::MAX { hex(color) } else { "transparent".into() };
            let allowed = Vec::from_iter(palette.iter().copied().map(hex)).join(", ");
            return Err(refusal(format!("the pixel at x {x}, y {y} is {found}; use only the panel's {allowed}")));
        };
        canvas.set_pixel(x as i32, y as i32, index as Index);
    }
    Ok((canvas.hash(), canvas.png()))
}
