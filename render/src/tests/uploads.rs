//! Tests which fonts, pictures and submitted images are accepted, and how they are drawn.

use std::sync::Arc;

use image::{ImageFormat, RgbImage, RgbaImage};
use proptest::prelude::*;
use proptest::test_runner::Config;
use serde_json::json;
use shelfgraph_domain::designs::upload::Uploads;
use shelfgraph_domain::esls::esl_type::Panel;
use shelfgraph_domain::labels::problem::ProblemCode;
use shelfgraph_domain::refusal::Code;

use super::studio::{Studio, WHITE, encoded, font, orange, picture};
use super::{COLORS, element, seeded};
use crate::{accept_font, accept_image, accept_picture};

/// DejaVu Serif has this character, and DejaVu Sans does not.
const RARE: &str = "\u{1d434}";

#[test]
fn a_font_tells_its_family_and_weight_or_why_it_is_refused() {
    assert_eq!(accept_font(dejavu::serif::bold()), Ok(("DejaVu Serif".into(), true)));
    assert_eq!(accept_font(dejavu::sans_mono::regular()), Ok(("DejaVu Sans Mono".into(), false)));
    for (bytes, cause) in
        [(&b"wOF2"[..], "WOFF"), (b"", "not a TrueType"), (&dejavu::serif::bold()[..9999], "cut short")]
    {
        let refusal = accept_font(bytes).unwrap_err();
        assert!(refusal.code == Code::InvalidFile && refusal.message.contains(cause), "{refusal}");
    }
}

#[test]
fn an_uploaded_font_fills_a_gap_and_is_let_go_when_it_is_replaced() {
    let text = [element("text", [0, 0, 99, 30], json!({ "value": format!("'Tea {RARE}'"), "size": 20 }))];
    let mut studio = Studio::new();
    assert_eq!(studio.draw(&text).codes(), [ProblemCode::GlyphMissing]);
    studio.uploads = Uploads::new(vec![font("serif", dejavu::serif::italic())], Vec::new());
    assert_eq!(studio.draw(&text).codes(), []);

    let file = Arc::downgrade(&studio.uploads.fonts[0].file.bytes);
    studio.uploads = Uploads::new(vec![font("serif", dejavu::sans_mono::bold())], Vec::new());
    assert_eq!((studio.draw(&text).codes(), file.strong_count()), (vec![ProblemCode::GlyphMissing], 0));
}

#[test]
fn a_replaced_picture_is_drawn_anew_and_a_missing_one_is_a_minor_problem() {
    let mut studio = Studio::new();
    for keys in [json!({ "picture": "orange" }), json!({ "value": "item.photo" })] {
        let design = [element("picture", [0, 0, 9, 9], keys)];
        for color in [[255, 0, 0, 255], [0, 0, 0, 255]] {
            studio.uploads =
                Uploads::new(Vec::new(), vec![picture("orange", RgbaImage::from_pixel(4, 4, color.into()))]);
            assert_eq!(studio.draw(&design).pixels()[(4, 4)].0, color[..3]);
        }
        studio.uploads = Uploads::default();
        let page = studio.draw(&design);
        assert_eq!((page.codes(), page.lacks_a_price), (vec![ProblemCode::PictureMissing], false));
    }
}

#[test]
fn a_grey_is_dithered_to_its_share_of_black_with_no_colour_in_it() {
    let grey = picture("grey", RgbaImage::from_pixel(296, 128, [191, 191, 191, 255].into()));
    let studio = Studio { uploads: Uploads::new(Vec::new(), vec![grey]), colors: COLORS.into(), ..Studio::new() };
    let pixels = studio.draw(&[element("picture", [0, 0, 296, 128], json!({ "picture": "grey" }))]).pixels();
    let [black, white] = [[0; 3], WHITE.0].map(|color| pixels.pixels().filter(|pixel| pixel.0 == color).count());
    assert!(black + white == 296 * 128 && (24..=25).contains(&(100 * black / (296 * 128))), "{black} and {white}");
}

#[test]
fn a_picture_is_measured_before_it_is_decoded() {
    assert_eq!(accept_picture(&encoded(RgbImage::new(30, 20), ImageFormat::Jpeg)), Ok((30, 20)));
    let mut header = Vec::new();
    let mut writer = png::Encoder::new(&mut header, 16_000, 16_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[]).unwrap();
    drop(writer);
    let whole = encoded(orange(), ImageFormat::Png);
    let codes =
        [&header[..], &whole[..whole.len() / 2], b"GIF89a", b""].map(|bytes| accept_picture(bytes).unwrap_err().code);
    assert_eq!(codes, [Code::TooLarge, Code::InvalidFile, Code::InvalidFile, Code::InvalidFile]);
}

#[test]
fn a_submitted_image_is_taken_pixel_for_pixel_or_refused() {
    let panel = Panel { width: 296, height: 128, colors: COLORS[..3].to_vec() };
    let ours = Studio::new().draw(&[element("ellipse", [3, 3, 99, 50], json!({ "fill": "red", "stroke": "black" }))]);
    let submit = |image: RgbImage| accept_image(&encoded(image, ImageFormat::Png), &panel);
    assert_eq!(submit(ours.pixels()), accept_image(&ours.png, &panel));
    assert!(submit(ours.pixels()).unwrap().1 == ours.png);

    let mut spotted = ours.pixels();
    spotted[(7, 9)] = [255, 255, 0].into();
    assert!(submit(spotted).unwrap_err().message.starts_with("the pixel at x 7, y 9 is #ffff00"));
    assert!(submit(RgbImage::new(128, 296)).unwrap_err().message.contains("is 128 × 296"));
    assert_eq!(accept_image(&ours.png[..99], &panel).unwrap_err().code, Code::InvalidImage);
}

proptest! {
    #![proptest_config(Config { cases: 40, ..seeded() })]

    #[test]
    fn a_damaged_font_is_refused_or_drawn(damage in prop::collection::vec((0..40_000_usize, any::<u8>()), 1..400)) {
        let mut bytes = dejavu::sans_mono::oblique().to_vec();
        damage.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        if accept_font(&bytes).is_ok() {
            let studio = Studio { uploads: Uploads::new(vec![font("odd", &bytes)], Vec::new()), ..Studio::new() };
            let keys = json!({ "value": "item.price", "size": 30, "font": "odd" });
            let page = studio.draw(&[element("price", [0, 0, 296, 128], keys)]);
            prop_assert!(page.lacks_a_price || page.pixels().pixels().any(|pixel| *pixel != WHITE));
        }
    }
}
