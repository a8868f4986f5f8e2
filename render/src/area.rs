//! A rectangle of whole pixels.

use shelfgraph_domain::esls::esl_type::Rotation;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Area {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Area {
    pub fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { x, y, width, height }
    }

    pub fn between(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        Self::new(left, top, right - left, bottom - top)
    }

    pub fn right(self) -> i32 {
        self.x + self.width
    }

    pub fn bottom(self) -> i32 {
        self.y + self.height
    }

    pub fn is_empty(self) -> bool {
        self.width <= 0 || self.height <= 0
    }

    pub fn size(self) -> usize {
        self.width.max(0) as usize * self.height.max(0) as usize
    }

    pub fn points(self) -> impl Iterator<Item = (i32, i32)> {
        (self.y..self.bottom()).flat_map(move |y| (self.x..self.right()).map(move |x| (x, y)))
    }

    pub fn overlaps(self, other: Self) -> bool {
        !self.within(other).is_empty()
    }

    pub fn contains(self, other: Self) -> bool {
        other.within(self) == other
    }

    /// Returns the part of this area that lies in `other`. The result may be empty.
    #[must_use]
    pub fn within(self, other: Self) -> Self {
        let right = self.right().min(other.right());
        let bottom = self.bottom().min(other.bottom());
        Self::between(self.x.max(other.x), self.y.max(other.y), right, bottom)
    }

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        let right = self.right().max(other.right());
        let bottom = self.bottom().max(other.bottom());
        Self::between(self.x.min(other.x), self.y.min(other.y), right, bottom)
    }

    #[must_use]
    pub fn moved(self, right: i32, down: i32) -> Self {
        Self { x: self.x + right, y: self.y + down, ..self }
    }

    #[must_use]
    pub fn inset(self, across: i32, down: i32) -> Self {
        Self::new(self.x + across, self.y + down, self.width - 2 * across, self.height - 2 * down)
    }

    /// Returns the box at the origin that has this box's shape after `rotation` is applied to it.
    #[must_use]
    pub fn upright(self, rotation: Rotation) -> Self {
        let (width, height) = rotation.size((self.width, self.height));
        Self::new(0, 0, width, height)
    }

    /// Returns where a part of [`Self::upright`] lies in this box after `rotation` is applied.
    #[must_use]
    pub fn turned_in(self, part: Self, rotation: Rotation) -> Self {
        match rotation.degrees() {
            0 => part,
            90 => Self::new(self.width - part.bottom(), part.x, part.height, part.width),
            180 => Self { x: self.width - part.right(), y: self.height - part.bottom(), ..part },
            _ => Self::new(part.y, self.height - part.right(), part.height, part.width),
        }
        .moved(self.x, self.y)
    }
}
