//! Sets text in a frame as lines of SVG, which has no wrapping of its own.

use std::fmt::Write;

use shelfgraph_domain::designs::upload::Uploads;

use super::escaped;
use crate::text::{Font, Lettering, Shaped};

const MEASURING_SIZE: u16 = 100;
/// This is more characters than an SVG text may have, so a longer text is refused later and is never silently cut.
const CHARACTERS: usize = 2_000;

pub struct Flow<'a> {
    pub text: &'a str,
    /// The frame's left edge, top edge, width and height.
    pub frame: [f64; 4],
    pub size: f64,
    pub line_height: f64,
    pub bold: bool,
    /// The alignment, as a value of the CSS property `text-align`.
    pub align: &'a str,
}

impl Flow<'_> {
    /// Returns the text as SVG. The built-in font is wider than most fonts, so the text shrinks until it fits its
    /// frame.
    pub fn svg(&self, attributes: &str) -> String {
        let [left, top, width, height] = self.frame;
        let text = String::from_iter(self.text.chars().take(CHARACTERS));
        let uploads = Uploads::default();
        let font = Font::new(None, self.bold, &uploads);
        let ems =
            |word| f64::from(Lettering::line(&Shaped::line(word, &font), MEASURING_SIZE).1) / f64::from(MEASURING_SIZE);
        let paragraphs =
            Vec::from_iter(text.lines().map(|line| Vec::from_iter(line.split(' ').map(|word| (word, ems(word))))));
        let space = ems(" ");
        let mut size = self.size;
        let mut lines = wrapped(&paragraphs, width / size, space);
        let fits = |lines: &[(String, f64)], size: f64| {
            ((lines.len() as f64 - 1.0) * self.line_height + 0.9) * size <= height
                && lines.iter().all(|line| line.1 * size <= width)
        };
        for _ in 0..20 {
            if fits(&lines, size) {
                break;
            }
            size *= 0.95;
            lines = wrapped(&paragraphs, width / size, space);
        }

        let (anchor, x) = match self.align {
            "center" | "middle" => ("middle", left + width / 2.0),
            "right" | "end" => ("end", left + width),
            _ => ("start", left),
        };
        let weight = if self.bold { "bold" } else { "normal" };
        let mut svg = format!(
            "<text {attributes} data-frame=\"{left} {top} {width} {height}\" data-size=\"{}\" font-size=\"{size}\" \
             font-weight=\"{weight}\" text-anchor=\"{anchor}\">",
            self.size
        );
        for (number, (line, _)) in (0..).zip(&lines) {
            let y = top + (0.9 + f64::from(number) * self.line_height) * size;
            _ = write!(svg, "<tspan x=\"{x}\" y=\"{y}\">{}</tspan>", escaped(line));
        }
        svg + "</text>"
    }
}

/// Wraps the paragraphs, and returns each line with its width.
fn wrapped(paragraphs: &[Vec<(&str, f64)>], width: f64, space: f64) -> Vec<(String, f64)> {
    let mut lines: Vec<(String, f64)> = Vec::new();
    for (index, &(word, length)) in paragraphs.iter().flat_map(|words| words.iter().enumerate()) {
        match lines.last_mut().filter(|(_, used)| index > 0 && used + space + length <= width) {
            Some((line, used)) => (*line, *used) = (format!("{line} {word}"), *used + space + length),
            None => lines.push((word.to_owned(), length)),
        }
    }
    lines
}
