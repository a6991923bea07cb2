//! Counts the attributes of the tag being read. html5ever compares each with all before it and says
//! nothing until the tag ends, so one tag with a million would hold it up for minutes.

/// Follows just enough of the syntax of a tag. It knows nothing of scripts and comments.
#[derive(Default)]
pub struct AttributeCount {
    state: State,
    count: usize,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Text,
    TagStart,
    Word,
    Gap,
    Equals,
    Quoted(u8),
}

impl AttributeCount {
    /// Takes the next piece of the page, and gives the count for the tag that is open at its end.
    pub fn after(&mut self, piece: &str) -> usize {
        for byte in piece.bytes() {
            self.state = match (self.state, byte) {
                (State::Text | State::TagStart, b'<') => State::TagStart,
                (State::TagStart, b'/') => State::TagStart,
                (State::TagStart, b'a'..=b'z' | b'A'..=b'Z') => State::Word,
                (State::Text | State::TagStart, _) => State::Text,
                (State::Quoted(quote), _) if byte == quote => State::Gap,
                (State::Quoted(_), _) => continue,
                (_, b'>') => {
                    self.count = 0;
                    State::Text
                }
                (State::Equals, b'"' | b'\'') => State::Quoted(byte),
                (State::Equals, _) if byte.is_ascii_whitespace() => continue,
                (_, b'=') => State::Equals,
                _ if byte.is_ascii_whitespace() || byte == b'/' => State::Gap,
                (State::Gap, _) => {
                    self.count += 1;
                    State::Word
                }
                _ => State::Word,
            };
        }
        self.count
    }
}
