//! Finds items by words of their names, whatever the letter case and the accents.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const WORDS: usize = 8;

pub fn folded(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.to_ascii_lowercase();
    }
    let plain = |c| match c {
        'ı' => 'i',
        'ς' => 'σ',
        'đ' => 'd',
        'ø' => 'o',
        'ł' => 'l',
        _ if char::is_control(c) => ' ',
        _ => c,
    };
    let letters = text.nfkd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase);
    letters.map(plain).collect::<String>().replace('ß', "ss")
}

/// Splits a query into words. A name matches the query if it contains all of these words.
pub fn words(query: &str) -> Vec<String> {
    folded(query).split_whitespace().take(WORDS).map(str::to_owned).collect()
}
