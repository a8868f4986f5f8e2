//! Works out what drawing a parsed SVG would cost, in pixels, before it is drawn.

use resvg::usvg;
use resvg::usvg::{ClipPath, Group, Tree};
use shelfgraph_domain::refusal::Checked;
use tiny_skia::{Rect, Transform};

use super::picture;
use super::svg_size::limit;
use crate::area::Area;

const PIXELS_TOUCHED: usize = 200_000_000;
const PIXELS_IN_LAYERS: usize = 32_000_000;

/// The rasteriser miscounts its pixels if a shape reaches much further from the page than this many pixels.
const REACH: usize = 1_000_000;

pub(super) fn of_drawing(tree: &Tree, placement: Transform, area: Area) -> Checked<usize> {
    let mut bill = Bill { placement, area, touched: 0, decoded: 0 };
    bill.group(tree.root(), 1).map(|()| bill.touched)
}

struct Bill {
    placement: Transform,
    area: Area,
    touched: usize,
    decoded: usize,
}

impl Bill {
    fn add(&mut self, pixels: usize) -> Checked<()> {
        self.touched = self.touched.saturating_add(pixels);
        limit(self.touched, PIXELS_TOUCHED, "pixels of drawing work")
    }

    fn size(&self, bounds: Option<Rect>) -> [usize; 2] {
        let bounds = bounds.and_then(|bounds| bounds.transform(self.placement));
        let [width, height] = bounds.map_or([0.0; 2], |bounds| [bounds.width(), bounds.height()]);
        [(width as usize).min(self.area.width as usize) + 1, (height as usize).min(self.area.height as usize) + 1]
    }

    fn check_reach(&self, path: &usvg::Path) -> Checked<()> {
        let margin = path.stroke().map_or(0.0, |stroke| stroke.width().get());
        let bounds = path.data().bounds().outset(margin, margin);
        let placed = bounds.and_then(|bounds| bounds.transform(self.placement.pre_concat(path.abs_transform())));
        let sides = placed.map_or([f32::MAX; 4], |it| [it.left(), it.top(), it.right(), it.bottom()]);
        sides.iter().try_for_each(|side| limit(side.abs() as usize, REACH, "pixels between a shape and the page"))
    }

    fn group(&mut self, group: &Group, layers: usize) -> Checked<()> {
        let layers = layers + usize::from(group.should_isolate());
        limit(layers * self.area.size(), PIXELS_IN_LAYERS, "pixels in layers at once")?;
        let [width, height] = self.size(group.abs_stroke_bounding_box());
        self.add(100 + if group.should_isolate() { 2 * width * height } else { 0 })?;
        for clip in std::iter::successors(group.clip_path(), |clip| ClipPath::clip_path(clip)) {
            self.add(width * height * (1 + clip.root().children().len()))?;
            self.group(clip.root(), layers + 1)?;
        }
        group.children().iter().try_for_each(|node| self.node(node, layers))
    }

    fn node(&mut self, node: &usvg::Node, layers: usize) -> Checked<()> {
        let [width, height] = self.size(node.abs_stroke_bounding_box());
        match node {
            usvg::Node::Group(group) => self.group(group, layers),
            usvg::Node::Text(text) => self.group(text.flattened(), layers),
            usvg::Node::Image(image) => {
                self.decoded += (image.size().width() * image.size().height()) as usize;
                limit(self.decoded, picture::PIXELS, "pixels in embedded images")?;
                self.add(4 * width * height + (image.size().width() * image.size().height()) as usize)
            }
            usvg::Node::Path(path) => {
                let points = path.data().points();
                let length: f32 = points.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
                let pattern = path.stroke().and_then(|stroke| stroke.dasharray());
                let dashes =
                    pattern.map_or(0.0, |dashes| 8.0 * length * dashes.len() as f32 / dashes.iter().sum::<f32>());
                self.add(((points.len() as f32 + dashes) * (100 + height) as f32) as usize)?;
                self.add(width * height)?;
                self.check_reach(path)
            }
        }
    }
}
