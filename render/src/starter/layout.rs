//! Works out the positions of the parts of a starter label, for a panel of any size.

use crate::area::Area;

/// The width of an EAN-13 with its quiet zones, at one pixel per module.
const EAN_WIDTH: i32 = 113;

pub struct Layout {
    pub page: Area,
    pub margin: i32,
    /// The size of small print.
    pub small: i32,
    pub name: Area,
    pub name_size: i32,
    /// The box for the brand and the net content, if the panel has room for them.
    pub detail: Option<Area>,
    /// The whole band between the name and the foot.
    pub band: Area,
    /// If the band shows more than one price, it is divided into `flag` for a short text, `aside` for a smaller price,
    /// and `plate` for the main price.
    pub flag: Area,
    pub aside: Area,
    pub plate: Area,
    pub unit_price: Area,
    pub barcode: Option<Area>,
    pub item_id: Option<Area>,
}

/// The height of a line of the built-in font.
pub fn line(size: i32) -> i32 {
    (size * 7 + 5) / 6 + 1
}

impl Layout {
    pub fn new(width: i32, height: i32) -> Self {
        let page = Area::new(0, 0, width, height);
        let scale = height.min(width * 3 / 4);
        let margin = (scale / 28).max(3);
        let small = (scale / 15).max(10);
        let inner = page.inset(margin, margin - 1);
        let is_square = width * 4 < height * 5;
        let is_tiny = height < 100;

        let name_size = (scale / 10).clamp(12, 46) + i32::from((128..160).contains(&scale)) * 2 - i32::from(is_tiny);
        let name = Area { height: line(name_size) * if is_tiny { 1 } else { 2 }, ..inner };
        let detail = (height >= 150 && !is_square).then(|| Area { y: name.bottom(), height: line(small), ..inner });

        let foot_height = if is_tiny { line(small) } else { (height / 7).max(16) };
        let foot = Area { y: inner.bottom() - foot_height, height: foot_height, ..inner };
        let bars = Area { width: EAN_WIDTH * (width * 2 / 5 / EAN_WIDTH).max(1), ..foot };
        let (barcode, unit_price, item_id) = if is_tiny {
            (None, Area { x: foot.x + 60, width: foot.width - 60, ..foot }, Some(Area { width: 56, ..foot }))
        } else if is_square {
            let above = Area { y: foot.y - line(small) - 4, height: line(small) + 2, ..foot };
            (Some(foot), above, None)
        } else {
            let rest = Area::between(bars.right() + margin, foot.y, foot.right(), foot.bottom());
            let digits = (foot_height >= 2 * line(small * 2 / 3).max(11)).then(|| line(small * 2 / 3).max(11));
            let under = digits.map(|height| Area { y: foot.bottom() - height, height, ..bars });
            (Some(Area { height: foot_height - digits.unwrap_or(0), ..bars }), rest, under)
        };

        let gap = (margin * 2 / 3).max(if is_tiny { 2 } else { 3 });
        let band = Area::between(inner.x, detail.unwrap_or(name).bottom() + gap, inner.right(), unit_price.y - gap);
        let (flag, aside, plate) = if is_square {
            let top = Area { height: band.height * 3 / 10, ..band };
            let flag = Area { width: top.width * 9 / 20, ..top };
            let aside = Area::between(flag.right() + margin, top.y, top.right(), top.bottom());
            (flag, aside, Area::between(band.x, top.bottom() + gap, band.right(), band.bottom()))
        } else {
            let side = Area { width: (band.width * 7 / 20).max(68), ..band };
            let flag = Area { height: side.height * 11 / 20, ..side };
            let aside = Area::between(side.x, flag.bottom() + gap, side.right(), side.bottom());
            (flag, aside, Area::between(side.right() + margin, band.y, band.right(), band.bottom()))
        };
        Self { page, margin, small, name, name_size, detail, band, flag, aside, plate, unit_price, barcode, item_id }
    }
}
