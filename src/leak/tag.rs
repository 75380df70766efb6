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
pub(super) enum NoTag {
    /// The text ends where a tag could have gone on.
    Cut,
    Other,
}

const ELEMENTS: [(&str, Element); 5] = [
    ("invoke", Element::Invoke),
    ("parameter", Element::Parameter),
    ("function_calls", Element::Wrapper),
    ("tool_calls", Element::Wrapper),
    ("tool_call", Element::Wrapper),
];

/// The tag that `text` starts with, and what follows it. It never reads past the next `<`.
pub(super) fn read(text: &str) -> Result<(Tag, &str), NoTag> {
    let mut cursor = Cursor(text);
    cursor.expect("<")?;
    let closes = cursor.expect("/").is_ok();
    let element = cursor.element()?;
    if !closes && element != Element::Wrapper {
        cursor.name_attribute()?;
        // Some models give a parameter's type. An `invoke` with more attributes is another language's, like BPEL.
        if element == Element::Parameter {
            cursor.take(|c| !matches!(c, '<' | '>' | '\n'))?;
        }
    }
    cursor.take(char::is_whitespace)?;
    cursor.expect(">")?;
    Ok((
        if closes {
            Tag::Close(element)
        } else {
            Tag::Open(element)
        },
        cursor.0,
    ))
}

/// The element of a tag that `text` starts to open, whole or not.
pub(super) fn opens(text: &str) -> Option<Element> {
    let mut cursor = Cursor(text.strip_prefix('<')?);
    cursor.element().ok()
}

struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn expect(&mut self, wanted: &str) -> Result<(), NoTag> {
        let shared = wanted.len().min(self.0.len());
        if !self.0.as_bytes()[..shared].eq_ignore_ascii_case(&wanted.as_bytes()[..shared]) {
            return Err(NoTag::Other);
        }
        self.0 = self.0.get(wanted.len()..).ok_or(NoTag::Cut)?;
        Ok(())
    }

    fn take(&mut self, wanted: impl Fn(char) -> bool) -> Result<&'a str, NoTag> {
        let (taken, rest) = self
            .0
            .split_at(self.0.find(|c| !wanted(c)).ok_or(NoTag::Cut)?);
        self.0 = rest;
        Ok(taken)
    }

    /// An element's name, with or without a namespace.
    fn element(&mut self) -> Result<Element, NoTag> {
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
                NoTag::Cut
            } else {
                NoTag::Other
            })
    }

    /// ` name="Bash"`. A placeholder such as `...` or `$TOOL` is no name.
    fn name_attribute(&mut self) -> Result<(), NoTag> {
        self.take(char::is_whitespace)?;
        self.expect("name")?;
        self.take(|c| c == ' ')?;
        self.expect("=")?;
        self.take(|c| c == ' ')?;
        let quote = self.take(|c| matches!(c, '"' | '\''))?;
        let name = self.take(is_name_character)?;
        if !name.contains(char::is_alphanumeric) {
            return Err(NoTag::Other);
        }
        self.expect(quote)
    }
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | ':')
}
