//! Text that one player writes and others are shown: names, chat and the titles of rooms.
//!
//! It is only ever drawn or logged as it is. What is taken out here is what could make it pass for another
//! line, steer a terminal, or turn the text around it backwards.

/// The text as one line, with at most so many characters.
pub fn plain_line(text: &str, most_chars: usize) -> String {
    let is_line_break = |letter: char| matches!(letter, '\u{2028}' | '\u{2029}');
    let is_bidi_control =
        |letter: char| matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut line = String::new();
    for letter in text.trim().chars().take(most_chars) {
        if letter.is_control() || is_line_break(letter) {
            line.push(' ');
        } else if !is_bidi_control(letter) {
            line.push(letter);
        }
    }
    line.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_every_script_and_all_markup_and_nothing_that_steers() {
        for kept in ["太郎", "Åsa 🎲", "<b>%s {} $(x)</b>", "مرحبا", "👩\u{200d}🚀"] {
            assert_eq!(plain_line(kept, 24), kept);
        }
        assert_eq!(plain_line(" a\nb\x1b[2J\u{202e}c\u{2028}", 24), "a b [2Jc");
        assert_eq!(plain_line("太郎太郎", 3), "太郎太");
    }
}
