//! The `price` element: shown whole, or not at all.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer};
use shelfgraph_domain::esl_type::Color;
use shelfgraph_domain::expression::{Amount, AmountError, Expression, Scope};
use shelfgraph_domain::money::{Decimal, MoneyFormat, Spelling};
use shelfgraph_domain::problem::ProblemCode;
use shelfgraph_domain::refusal::quoted;

use super::{Fault, PaintedPrice, Painting, black, font_size, optional_expression};
use crate::canvas::Area;
use crate::text::{Align, Font, Lettering, Shaped, VerticalAlign};

const SMALLEST: u16 = 8;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Price {
    #[serde(deserialize_with = "amount")]
    value: Amount,
    #[serde(default, deserialize_with = "optional_expression")]
    prefix: Option<Expression>,
    #[serde(default, deserialize_with = "optional_expression")]
    suffix: Option<Expression>,
    #[serde(deserialize_with = "font_size")]
    size: u16,
    #[serde(default)]
    bold: bool,
    #[serde(default = "black")]
    pub color: Color,
    align: Option<Align>,
    valign: Option<VerticalAlign>,
    #[serde(default)]
    raised_cents: bool,
    #[serde(default)]
    strike: bool,
}

#[derive(Hash)]
pub struct PriceValue<'a> {
    amount: Decimal,
    prefix: Cow<'a, str>,
    suffix: Cow<'a, str>,
}

/// The price's text: all of it, or the part before the raised cents and the rest.
struct Parts {
    main: Shaped,
    raised: Option<Shaped>,
}

fn amount<'de, D: Deserializer<'de>>(source: D) -> Result<Amount, D::Error> {
    Amount::compile(&String::deserialize(source)?).map_err(serde::de::Error::custom)
}

impl Price {
    pub fn bind<'a>(&self, scope: &Scope<'a>) -> Result<Option<PriceValue<'a>>, Fault> {
        let amount = match self.value.work_out(scope) {
            Ok(amount) => amount.normalize(),
            Err(AmountError::Missing) => return Ok(None),
            Err(AmountError::NoPrice(index)) => {
                let id = quoted(scope.facts().items[index].id.as_str());
                return Err(Fault::losing_price(
                    ProblemCode::PriceMissing,
                    format!("the item {id} has no price; set one"),
                ));
            }
            Err(AmountError::Invalid(error)) => {
                return Err(Fault::losing_price(
                    ProblemCode::PriceInvalid,
                    format!("{error}; mend the design or the item"),
                ));
            }
        };
        // An amount without the words that qualify it would say something else.
        let words = |key, source: &Option<Expression>| match source {
            Some(source) => {
                source.text(scope).map_err(|error| Fault { loses_price: true, ..Fault::of_rule(key, &error) })
            }
            None => Ok(Some(Cow::Borrowed(""))),
        };
        let words = words("prefix", &self.prefix)?.zip(words("suffix", &self.suffix)?);
        if words.is_none() && self.value.reads_the_price() {
            let message = "its prefix or suffix names something that the item lacks; test for it with has()".to_owned();
            return Err(Fault::losing_price(ProblemCode::RuleFailed, message));
        }
        Ok(words.map(|(prefix, suffix)| PriceValue { amount, prefix, suffix }))
    }

    pub fn paint(&self, value: &PriceValue, area: Area, painting: &mut Painting) -> Result<(), Fault> {
        let parts = Some(self.shape(value, painting.money, Spelling::Local))
            .filter(|parts| parts.missing().is_none())
            .unwrap_or_else(|| self.shape(value, painting.money, Spelling::Plain));
        let Some((mut letterings, ink)) = self.fit(&parts, area) else {
            let message = format!("{} does not fit even at {SMALLEST} pixels; enlarge its box", value.amount);
            return Err(Fault::losing_price(ProblemCode::DoesNotFit, message));
        };
        let x = area.x + self.align.unwrap_or(Align::Left).lead(area.width - ink.width);
        let y = area.y + self.valign.unwrap_or(VerticalAlign::Middle).lead(area.height - ink.height);
        let mut pen = painting.canvas.pen(self.color, area).always_visible();
        for lettering in &mut letterings {
            lettering.shift(x - ink.x, y - ink.y);
            lettering.paint(&mut pen);
        }
        if self.strike {
            let (above_baseline, thickness) = (-ink.y, 1 + ink.height / 16);
            pen.fill(Area { x, y: y + (above_baseline - thickness) / 2, width: ink.width, height: thickness });
        }
        if let Some(prices) = &mut painting.prices {
            let glyphs = letterings.iter().flat_map(Lettering::inks).collect();
            prices.push(PaintedPrice { area, glyphs, as_painted: painting.canvas.clone() });
        }
        Fault::unless_all_glyphs(parts.missing())
    }

    fn shape(
        &self,
        PriceValue { amount, prefix, suffix }: &PriceValue,
        money: &MoneyFormat,
        spelling: Spelling,
    ) -> Parts {
        let shape = |parts: &[&str]| Shaped::new(&parts.concat(), Font::new(self.bold));
        // A direction override would turn 12.99 into 99.21.
        let [prefix, suffix] = &[prefix, suffix]
            .map(|words| words.replace(|c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'), ""));
        let written = money.write(*amount, spelling);
        if self.raised_cents && money.decimals() + amount.scale() > 0 {
            let cents = written.trim_end_matches(|c: char| !c.is_numeric()).trim_end_matches(char::is_numeric).len();
            let (main, raised) = (shape(&[prefix, &written[..cents]]), shape(&[&written[cents..], suffix]));
            if main.is_left_to_right() && raised.is_left_to_right() {
                return Parts { main, raised: Some(raised) };
            }
        }
        Parts { main: shape(&[prefix, &written, suffix]), raised: None }
    }

    /// At the largest size at which every pixel of it is inside the box.
    fn fit(&self, parts: &Parts, area: Area) -> Option<(Vec<Lettering>, Area)> {
        let mut size = self.size;
        loop {
            let letterings = parts.set(size);
            let ink = letterings.iter().filter_map(Lettering::ink).reduce(Area::union)?;
            if ink.width <= area.width && ink.height <= area.height {
                return Some((letterings, ink));
            } else if size <= SMALLEST {
                return None;
            }
            let scaled = |room: i32, needed: i32| (i32::from(size) * room / needed + 1).min(i32::from(size) - 1) as u16;
            size = scaled(area.width, ink.width).min(scaled(area.height, ink.height)).max(SMALLEST);
        }
    }
}

impl Parts {
    fn missing(&self) -> Option<char> {
        self.main.missing.or(self.raised.as_ref().and_then(|raised| raised.missing))
    }

    fn set(&self, size: u16) -> Vec<Lettering> {
        let (main, width) = Lettering::line(&self.main, size);
        let raised = self.raised.as_ref().map(|raised| {
            let (mut raised, _) = Lettering::line(raised, (size * 11 / 20).max(SMALLEST).min(size));
            let top = |lettering: &Lettering| lettering.ink().map_or(0, |ink| ink.y);
            raised.shift(width, top(&main) - top(&raised));
            raised
        });
        std::iter::once(main).chain(raised).collect()
    }
}
