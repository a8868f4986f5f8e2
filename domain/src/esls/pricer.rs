//! The ESL types that Pricer barcodes name.

use super::esl_type::{Color, EslType, Panel, Rotation};
use crate::id::EslTypeId;

/// Each entry has a width, a height and three lists of type codes: for black and white panels, for panels with red, and
/// for panels with yellow.
const PANELS: [(u16, u16, [&[u16]; 3]); 10] = [
    (152, 152, [&[1317, 1322], &[1339, 1639], &[]]),
    (172, 72, [&[1300], &[], &[]]),
    (208, 112, [&[1318, 1324], &[1327], &[]]),
    (264, 176, [&[], &[1348], &[1349]]),
    (296, 128, [&[1315], &[1328, 1370, 1627, 1628], &[1344]]),
    (320, 140, [&[1276], &[], &[]]),
    (320, 192, [&[1275], &[], &[]]),
    (400, 300, [&[1314], &[1336], &[]]),
    (648, 480, [&[1351], &[1353, 1354, 1371], &[]]),
    (800, 480, [&[1319], &[1340], &[1346]]),
];

pub fn type_id(code: u16) -> EslTypeId {
    EslTypeId::known(format!("pricer-{code:04}"))
}

pub fn is_segment_display(code: u16) -> bool {
    matches!(code, 1206 | 1207 | 1217 | 1219 | 1240..=1243 | 1265 | 1291 | 1510)
}

pub fn built_in_types() -> impl Iterator<Item = EslType> {
    PANELS.into_iter().flat_map(|(width, height, codes)| {
        codes.into_iter().zip([None, Some(Color::Red), Some(Color::Yellow)]).flat_map(move |(codes, accent)| {
            codes.iter().map(move |&code| EslType {
                id: type_id(code),
                panel: Panel {
                    width,
                    height,
                    colors: [Color::White, Color::Black].into_iter().chain(accent).collect(),
                },
                display_rotation: Rotation::default(),
                pages: 1,
            })
        })
    })
}

/// Computes the last character of a barcode from the sixteen characters before it.
pub fn check_digit(body: &str) -> char {
    char::from(b'0' + (body.bytes().map(u32::from).sum::<u32>() % 10) as u8)
}
