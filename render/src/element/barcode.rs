//! The `barcode` element: black on white, in whole pixels, with its quiet zones inside its box.

use std::sync::{Arc, LazyLock};

use schemars::JsonSchema;
use serde::Deserialize;
use shelfgraph_domain::labels::problem::ProblemCode;
use shelfgraph_domain::refusal::quoted;

use super::Fault;
use super::keys::Cel;
use super::symbol::{Symbol, Symbology};
use crate::area::Area;
use crate::canvas::{BLACK, Canvas, WHITE};
use crate::kept::Kept;

/// A barcode, black on white, with its quiet zones inside its box.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Barcode {
    /// What it holds. If that is missing or blank, the element is left out.
    pub value: Cel,
    /// The kind of code.
    symbology: Symbology,
    /// What a `digitallink` starts with. By default https://id.gs1.org.
    resolver: Option<String>,
}

/// A cache of matrix symbols. The key is the symbology, the resolver and the code.
type Matrices = Kept<(Symbology, Option<String>, String), Symbol>;

/// Matrices are cached because computing one takes longer than all the rest of a label. A matrix is the same in every
/// store and at every price.
static MATRICES: LazyLock<Matrices> = LazyLock::new(Kept::default);

impl Barcode {
    fn symbol(&self, code: &str) -> Result<Arc<Symbol>, &'static str> {
        let encode = || self.symbology.encode(code, self.resolver.as_deref());
        if !matches!(self.symbology, Symbology::Qr | Symbology::Digitallink | Symbology::Datamatrix) {
            return encode().map(Arc::new);
        }
        // A symbol can be made again quickly, so the cache counts all tenants as one tenant.
        MATRICES.get_or_make(0, (self.symbology, self.resolver.clone(), code.to_owned()), |_| {
            let symbol = encode()?;
            let bytes = symbol.modules.capacity() + code.len() + self.resolver.as_ref().map_or(0, String::len);
            Ok((symbol, bytes))
        })
    }

    pub fn paint(&self, code: &str, area: Area, canvas: &mut Canvas) -> Result<(), Fault> {
        let symbol = self.symbol(code).map_err(|cause| {
            Fault::minor(ProblemCode::BarcodeInvalid, format!("{} {cause}; correct the item's code", quoted(code)))
        })?;
        let Symbol { ref modules, columns, quiet } = *symbol;
        let is_matrix = modules.len() > columns;
        let across = quiet[0] + columns as i32 + quiet[1];
        let module = if is_matrix { area.width.min(area.height) } else { area.width } / across;
        if module == 0 {
            let message = format!("{} needs {across} pixels with its quiet zones; enlarge its box", quoted(code));
            return Err(Fault::minor(ProblemCode::DoesNotFit, message));
        }
        let left = area.x + (area.width - across * module) / 2 + quiet[0] * module;
        // Bars are painted one pixel high, and that row is then repeated.
        let (height, top) =
            if is_matrix { (module, area.y + (area.height - columns as i32 * module) / 2) } else { (1, area.y) };
        canvas.fill(if is_matrix { area } else { Area { height, ..area } }, WHITE);
        for (number, row) in (0..).zip(modules.chunks(columns)) {
            let mut x = left;
            for alike in row.chunk_by(|a, b| a == b) {
                let width = alike.len() as i32 * module;
                if alike[0] {
                    canvas.fill(Area { x, y: top + number * height, width, height }, BLACK);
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
