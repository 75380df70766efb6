//! Reads one tag of the markup in which a model writes a tool call.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Element {
    /// What holds the calls of one reply, such as `function_calls`.
    Wrapper,
    Invoke,
    Parameter,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tag {
    Open(Element),
    Close(Element),
}

/// Why there is no whole tag.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum TagError {
    /// The text ends where a tag could have gone on.
    Truncated,
    NotATag,
}

const ELEMENTS: [(&str, Element); 5] = [
    ("invoke", Element::Invoke),
    ("parameter", Element::Parameter),
    ("function_calls", Element::Wrapper),
    ("tool_calls", Element::Wrapper),
    ("tool_call", Element::Wrapper),
];

/// The tag that `text` starts with, and what follows it. It never reads past the next `<`.
pub(super) fn read(text: &str) -> Result<(Tag, &str), TagError> {
    let mut parser = TagParser(text);
    parser.expect("<")?;
    let closes = parser.expect("/").is_ok();
    let element = parser.element()?;
    if !closes && element != Element::Wrapper {
        parser.name_attribute()?;
        // Some models give a parameter's type. An `invoke` with more attributes is another language's, like BPEL.
        if element == Element::Parameter {
            parser.take_while(|c| !matches!(c, '<' | '>' | '\n'))?;
        }
    }
    parser.take_while(char::is_whitespace)?;
    parser.expect(">")?;
    Ok((
        if closes {
            Tag::Close(element)
        } else {
            Tag::Open(element)
        },
        parser.0,
    ))
}

/// The element of a tag that `text` starts to open, whole or not.
pub(super) fn opened_element(text: &str) -> Option<Element> {
    let mut parser = TagParser(text.strip_prefix('<')?);
    parser.element().ok()
}

struct TagParser<'a>(&'a str);

impl<'a> TagParser<'a> {
    fn expect(&mut self, wanted: &str) -> Result<(), TagError> {
        let shared = wanted.len().min(self.0.len());
        if !self.0.as_bytes()[..shared].eq_ignore_ascii_case(&wanted.as_bytes()[..shared]) {
            return Err(TagError::NotATag);
        }
        self.0 = self.0.get(wanted.len()..).ok_or(TagError::Truncated)?;
        Ok(())
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> Result<&'a str, TagError> {
        let (taken, rest) = self
            .0
            .split_at(self.0.find(|c| !wanted(c)).ok_or(TagError::Truncated)?);
        self.0 = rest;
        Ok(taken)
    }

    /// An element's name, with or without a namespace.
    fn element(&mut self) -> Result<Element, TagError> {
        let length = self
            .0
            .find(|c| !is_name_character(c))
            .unwrap_or(self.0.len());
        let (name, rest) = self.0.split_at(length);
        let local = name.split_once(':').map_or(name, |(_, local)| local);
        self.0 = rest;
        let known = ELEMENTS
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(local));
        known
            .map(|(_, element)| *element)
            .ok_or(if rest.is_empty() {
                TagError::Truncated
            } else {
                TagError::NotATag
            })
    }

    /// ` name="Bash"`. A placeholder such as `...` or `$TOOL` is no name.
    fn name_attribute(&mut self) -> Result<(), TagError> {
        self.take_while(char::is_whitespace)?;
        self.expect("name")?;
        self.take_while(|c| c == ' ')?;
        self.expect("=")?;
        self.take_while(|c| c == ' ')?;
        let quote = self.take_while(|c| matches!(c, '"' | '\''))?;
        let name = self.take_while(is_name_character)?;
        if !name.contains(char::is_alphanumeric) {
            return Err(TagError::NotATag);
        }
        self.expect(quote)
    }
}

/// White space, and the characters that have no width.
pub(super) fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}')
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | ':')
}
