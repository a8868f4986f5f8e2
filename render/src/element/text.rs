//! The `text` element.

use serde::Deserialize;
use shelfgraph_domain::esl_type::Color;
use shelfgraph_domain::expression::Expression;
use shelfgraph_domain::problem::ProblemCode;

use super::{Fault, Painting, black, expression, font_size};
use crate::canvas::Area;
use crate::text::{Align, Font, Paragraph, Placement, Shaped, VerticalAlign};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Text {
    #[serde(deserialize_with = "expression")]
    pub value: Expression,
    #[serde(deserialize_with = "font_size")]
    size: u16,
    #[serde(default)]
    bold: bool,
    #[serde(default = "black")]
    pub color: Color,
    align: Option<Align>,
    valign: Option<VerticalAlign>,
}

impl Text {
    pub fn paint(&self, text: &str, area: Area, painting: &mut Painting) -> Result<(), Fault> {
        let shaped = Shaped::new(text, Font::new(self.bold));
        let valign = self.valign.unwrap_or(VerticalAlign::Top);
        let paragraph = Paragraph::fit(&shaped, Placement { area, largest: self.size, align: self.align, valign });
        if !paragraph.is_whole && self.value.reads_a_price() {
            let message = "it holds a price and would be cut; enlarge its box, or use a price element".to_owned();
            return Err(Fault::losing_price(ProblemCode::DoesNotFit, message));
        }
        let pen = painting.canvas.pen(self.color, area);
        paragraph.lettering.paint(&mut if painting.colors_merged { pen.always_visible() } else { pen });
        Fault::unless_all_glyphs(shaped.missing)
    }
}
