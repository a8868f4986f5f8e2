//! The `barcode` element: black on white, in whole pixels, with its quiet zones inside its box.

use rxing::oned::{Code128Writer, EAN8Writer, EAN13Writer, OneDimensionalCodeWriter};
use rxing::qrcode::QRCodeWriter;
use rxing::{BarcodeFormat, EncodeHints, Writer};
use serde::Deserialize;
use shelfgraph_domain::esl_type::Color;
use shelfgraph_domain::expression::Expression;
use shelfgraph_domain::gtin;
use shelfgraph_domain::problem::ProblemCode;
use shelfgraph_domain::refusal::quoted;

use super::{Fault, expression};
use crate::canvas::{Area, Canvas};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Barcode {
    #[serde(deserialize_with = "expression")]
    pub value: Expression,
    symbology: Symbology,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Symbology {
    Ean13,
    Ean8,
    Code128,
    Qr,
}

struct Symbol {
    /// Dark modules, row by row. Bars are one row, as high as the box.
    rows: Vec<Vec<bool>>,
    /// In modules, left and right. A matrix has the first above and below too.
    quiet: [i32; 2],
}

impl Barcode {
    pub fn paint(&self, code: &str, area: Area, canvas: &mut Canvas) -> Result<(), Fault> {
        let Symbol { rows, quiet } = self.symbology.encode(code).map_err(|cause| {
            Fault::minor(ProblemCode::BarcodeInvalid, format!("{} {cause}; correct the item's code", quoted(code)))
        })?;
        let is_matrix = rows.len() > 1;
        let modules = quiet[0] + rows.first().map_or(0, Vec::len) as i32 + quiet[1];
        let module = if is_matrix { area.width.min(area.height) } else { area.width } / modules;
        if module == 0 {
            let message = format!("{} needs {modules} pixels with its quiet zones; enlarge its box", quoted(code));
            return Err(Fault::minor(ProblemCode::DoesNotFit, message));
        }
        let left = area.x + (area.width - modules * module) / 2 + quiet[0] * module;
        // Bars are painted one pixel high, and that row is then repeated.
        let (height, top) =
            if is_matrix { (module, area.y + (area.height - rows.len() as i32 * module) / 2) } else { (1, area.y) };
        canvas.pen(Color::White, area).fill(if is_matrix { area } else { Area { height, ..area } });
        let mut pen = canvas.pen(Color::Black, area);
        for (number, row) in (0..).zip(&rows) {
            let mut x = left;
            for alike in row.chunk_by(|a, b| a == b) {
                let width = alike.len() as i32 * module;
                if alike[0] {
                    pen.fill(Area { x, y: top + number * height, width, height });
                }
                x += width;
            }
        }
        if !is_matrix {
            canvas.repeat_first_row(area);
        }
        Ok(())
    }
}

impl Symbology {
    fn encode(self, code: &str) -> Result<Symbol, &'static str> {
        let bars =
            |modules: Result<Vec<bool>, _>, quiet| modules.ok().map(|modules| Symbol { rows: vec![modules], quiet });
        match self {
            Self::Ean13 | Self::Ean8 if !gtin::is_valid(code) => Err("is not a GTIN with the right check digit"),
            Self::Ean13 | Self::Ean8 if code.len() == 8 => {
                bars(EAN8Writer.encode_oned(code), [7, 7]).ok_or("is not an EAN-8")
            }
            Self::Ean8 => Err("does not have the 8 digits of an EAN-8"),
            Self::Ean13 => gtin::padded(code)
                .strip_prefix('0')
                .and_then(|digits| bars(EAN13Writer.encode_oned(digits), [11, 7]))
                .ok_or("is a GTIN-14, which no EAN-13 can hold"),
            Self::Code128 => (code.is_ascii() && code.len() <= 80)
                .then(|| bars(Code128Writer.encode_oned(code), [10, 10]))
                .flatten()
                .ok_or("is not 1 to 80 ASCII characters, as Code 128 needs"),
            Self::Qr => qr(code).ok_or("is too long for a QR code"),
        }
    }
}

fn qr(code: &str) -> Option<Symbol> {
    let hints = EncodeHints {
        Margin: Some("0".into()),
        ErrorCorrection: Some("M".into()),
        CharacterSet: (!code.is_ascii()).then(|| "UTF-8".into()),
        ..EncodeHints::default()
    };
    let matrix = QRCodeWriter.encode_with_hints(code, &BarcodeFormat::QR_CODE, 0, 0, &hints).ok()?;
    let rows = (0..matrix.height()).map(|y| (0..matrix.width()).map(|x| matrix.get(x, y)).collect());
    Some(Symbol { rows: rows.collect(), quiet: [4, 4] })
}
