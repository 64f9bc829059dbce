//! One way to read a part of a file, whether that is XML or JSON, with its place for errors.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use tickwright_core::Value;
use tickwright_core::document::{Form, Tree};
use tickwright_core::math::{DVec2, UVec2};
use tickwright_files::json::Json;
use tickwright_files::{FileError, Mention, SourceText};
use tickwright_scene::Assets;
use tickwright_tiles::Rgba;

use crate::Result;

/// How deep groups of layers and the classes of properties may nest.
pub const MOST_DEPTH: usize = 32;
/// The most elements and texts in an XML file.
const MOST_XML_NODES: u32 = 1 << 22;
/// The largest size that any number but a property's may have. Sums of them then stay exact and finite.
const LARGEST: f64 = 1e9;

/// The most pixels each way in a cell or a tile.
pub const LARGEST_TILE: u32 = 16_384;

/// Some bytes of a file.
#[derive(Clone)]
pub struct Place {
    file: Arc<SourceText>,
    span: Range<usize>,
}

impl Place {
    pub fn byte_count(&self) -> usize {
        self.span.len()
    }

    /// The path of its file, from the asset root.
    pub fn file_path(&self) -> Cow<'_, str> {
        self.file.path().to_string_lossy()
    }

    pub fn mention(&self, text: &str) -> Mention<'_> {
        self.file.mention(text, self.span.clone())
    }

    pub fn blame(&self, cause: impl Display) -> FileError {
        self.file.blame(self.span.clone(), cause)
    }
}

/// A file that has been found to be well formed.
pub struct Document<'a> {
    file: &'a Arc<SourceText>,
    root: Root<'a>,
}

enum Root<'a> {
    Xml(roxmltree::Document<'a>),
    Json(Json<'a>),
}

impl<'a> Document<'a> {
    pub fn parse(file: &'a Arc<SourceText>) -> Result<Self> {
        let text = file.text();
        if text.trim_start().starts_with('{') {
            return Ok(Self { file, root: Root::Json(file.json()?) });
        }
        // Old versions of Tiled wrote a DTD. The parser limits what its entities can grow to.
        let options = roxmltree::ParsingOptions {
            allow_dtd: true,
            nodes_limit: MOST_XML_NODES,
            ..Default::default()
        };
        let xml = roxmltree::Document::parse_with_options(text, options).map_err(|cause| {
            let roxmltree::TextPos { row, col } = cause.pos();
            let line: usize = text.split_inclusive('\n').take(row as usize - 1).map(str::len).sum();
            let at = line
                + text[line..].chars().take(col as usize - 1).map(char::len_utf8).sum::<usize>();
            file.blame(at..at, format_args!("this is not valid XML: {cause}"))
        })?;
        Ok(Self { file, root: Root::Xml(xml) })
    }

    pub fn root(&self) -> Element<'_> {
        match &self.root {
            Root::Xml(xml) => Element { file: self.file, node: Node::Xml(xml.root_element()) },
            Root::Json(json) => Element::of_json(self.file, *json),
        }
    }
}

/// An element of XML, or any value of JSON.
#[derive(Clone)]
pub struct Element<'a> {
    file: &'a Arc<SourceText>,
    node: Node<'a>,
}

#[derive(Clone)]
enum Node<'a> {
    Xml(roxmltree::Node<'a, 'a>),
    /// An object's entries are found once, since each search would pass over all of its text.
    Json {
        whole: Json<'a>,
        entries: Vec<(Cow<'a, str>, Json<'a>)>,
    },
}

impl<'a> Element<'a> {
    fn of_json(file: &'a Arc<SourceText>, whole: Json<'a>) -> Self {
        Self { file, node: Node::Json { whole, entries: whole.entries().collect() } }
    }

    pub fn is_json(&self) -> bool {
        matches!(self.node, Node::Json { .. })
    }

    /// The path of its file, from the asset root.
    pub fn file_path(&self) -> Cow<'a, str> {
        self.file.path().to_string_lossy()
    }

    pub fn place(&self) -> Place {
        let span = match &self.node {
            Node::Xml(node) => node.range(),
            Node::Json { whole, .. } => span_of(self.file, whole.source()).unwrap_or_default(),
        };
        Place { file: self.file.clone(), span }
    }

    pub fn blame(&self, cause: impl Display) -> FileError {
        self.place().blame(cause)
    }

    pub fn check_depth(&self, depth: usize) -> Result {
        if depth > MOST_DEPTH {
            return Err(self.blame(format_args!("it nests deeper than the limit of {MOST_DEPTH}")));
        }
        Ok(())
    }

    /// Its tag, or in JSON its `type`.
    pub fn kind(&self) -> Cow<'a, str> {
        match &self.node {
            Node::Xml(node) => node.tag_name().name().into(),
            Node::Json { .. } => self.get("type").map(|kind| kind.text).unwrap_or_default(),
        }
    }

    fn entry(&self, key: &str) -> Option<Json<'a>> {
        let Node::Json { entries, .. } = &self.node else { return None };
        let (_, value) = entries.iter().find(|(own, _)| own == key)?;
        (value.source() != "null").then_some(*value)
    }

    /// The first child element with this tag, or the entry with this key unless that is null.
    pub fn child(&self, name: &str) -> Option<Self> {
        match &self.node {
            Node::Xml(_) => self.items().find(|child| child.kind() == name),
            Node::Json { .. } => Some(Self::of_json(self.file, self.entry(name)?)),
        }
    }

    pub fn required_child(&self, name: &str) -> Result<Self> {
        self.child(name).ok_or_else(|| self.lacks(name))
    }

    /// Its child elements, or a list's items.
    pub fn items(&self) -> Box<dyn Iterator<Item = Self> + 'a> {
        let file = self.file;
        match &self.node {
            Node::Xml(node) => {
                let elements = node.children().filter(roxmltree::Node::is_element);
                Box::new(elements.map(move |node| Self { file, node: Node::Xml(node) }))
            }
            Node::Json { whole, .. } => {
                Box::new(whole.items().map(move |item| Self::of_json(file, item)))
            }
        }
    }

    /// The items of a [child](Self::child), which may be absent.
    pub fn list(&self, name: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.child(name).map(|list| list.items()).into_iter().flatten()
    }

    /// What XML has as child elements with one tag, and JSON as a list under that word's plural.
    pub fn each(&self, tag: &'static str) -> Box<dyn Iterator<Item = Self> + 'a> {
        match self.node {
            Node::Xml(_) => Box::new(self.items().filter(move |child| child.kind() == tag)),
            Node::Json { .. } => Box::new(self.list(&format!("{tag}s"))),
        }
    }

    /// An object's entries.
    pub fn entries(&self) -> impl Iterator<Item = (&str, Self)> {
        let entries = match &self.node {
            Node::Xml(_) => &[][..],
            Node::Json { entries, .. } => entries,
        };
        entries.iter().map(|(key, value)| (&**key, Self::of_json(self.file, *value)))
    }

    pub fn json(&self) -> Option<Json<'a>> {
        match self.node {
            Node::Xml(_) => None,
            Node::Json { whole, .. } => Some(whole),
        }
    }

    /// An element's text, or a value of JSON that is not null.
    pub fn content(&self) -> Option<Scalar<'a>> {
        match &self.node {
            Node::Xml(node) => {
                Some(Scalar { file: self.file, text: node.text()?.into(), span: node.range() })
            }
            Node::Json { whole, .. } => {
                (whole.source() != "null").then(|| Scalar::of_json(self.file, *whole))
            }
        }
    }

    /// An attribute, or an entry that is not null.
    pub fn get(&self, name: &str) -> Option<Scalar<'a>> {
        match &self.node {
            Node::Xml(node) => {
                let attribute = node.attribute_node(name)?;
                Some(Scalar {
                    file: self.file,
                    text: attribute.value().into(),
                    span: attribute.range(),
                })
            }
            Node::Json { .. } => Some(Scalar::of_json(self.file, self.entry(name)?)),
        }
    }

    /// The same, unless its text is empty.
    pub fn given(&self, name: &str) -> Option<Scalar<'a>> {
        self.get(name).filter(|scalar| !scalar.text.is_empty())
    }

    /// An attribute's text, which is empty if it is absent.
    pub fn text(&self, name: &str) -> String {
        self.get(name).map(|scalar| scalar.text.into_owned()).unwrap_or_default()
    }

    pub fn optional<T: FromScalar>(&self, name: &str) -> Result<Option<T>> {
        self.given(name).map(|scalar| scalar.parse()).transpose()
    }

    pub fn or<T: FromScalar>(&self, name: &str, default: T) -> Result<T> {
        Ok(self.optional(name)?.unwrap_or(default))
    }

    pub fn required<T: FromScalar>(&self, name: &str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| self.lacks(name))
    }

    /// Two numbers, each of which may be absent.
    pub fn vector(&self, [x, y]: [&str; 2], default: f64) -> Result<DVec2> {
        Ok(DVec2::new(self.or(x, default)?, self.or(y, default)?))
    }

    pub fn size(&self, [width, height]: [&str; 2]) -> Result<UVec2> {
        Ok(UVec2::new(self.required(width)?, self.required(height)?))
    }

    fn lacks(&self, name: &str) -> FileError {
        self.blame(format_args!("`{name}` is missing"))
    }
}

/// Where a part of a file's text is, unless it is a copy.
fn span_of(file: &SourceText, part: &str) -> Option<Range<usize>> {
    let start = part.as_ptr().addr().checked_sub(file.text().as_ptr().addr())?;
    (start + part.len() <= file.text().len()).then(|| start..start + part.len())
}

/// A value as text. A list or an object of JSON is its source.
#[derive(Clone)]
pub struct Scalar<'a> {
    file: &'a Arc<SourceText>,
    pub text: Cow<'a, str>,
    span: Range<usize>,
}

impl<'a> Scalar<'a> {
    fn of_json(file: &'a Arc<SourceText>, json: Json<'a>) -> Self {
        let is_string = json.form() == Form::Scalar && json.source().starts_with('"');
        let text = match is_string.then(|| json.scalar()).flatten().map(Cow::into_owned) {
            Some(Value::Text(text)) => text.into(),
            _ => json.source().into(),
        };
        Self { file, text, span: span_of(file, json.source()).unwrap_or_default() }
    }

    pub fn place(&self) -> Place {
        Place { file: self.file.clone(), span: self.span.clone() }
    }

    pub fn blame(&self, cause: impl Display) -> FileError {
        self.place().blame(cause)
    }

    pub fn parse<T: FromScalar>(&self) -> Result<T> {
        T::from_text(self.text.trim())
            .ok_or_else(|| self.blame(format_args!("expected {}", T::EXPECTED)))
    }

    /// The parts between its commas, in a list of JSON or in bare text.
    pub fn comma_separated(&self) -> impl Iterator<Item = Scalar<'_>> {
        let inside = self.text.trim().trim_start_matches('[').trim_end_matches(']').trim();
        inside.split_terminator(',').map(str::trim).map(|part| {
            let span = span_of(self.file, part).unwrap_or_else(|| self.span.clone());
            Scalar { file: self.file, text: part.into(), span }
        })
    }

    /// The path of its own file, from the asset root.
    pub fn file_path(&self) -> Cow<'a, str> {
        self.file.path().to_string_lossy()
    }

    /// The path from the asset root of the file that it names.
    pub fn path(&self) -> Result<String> {
        let path = Assets::resolve(&self.file_path(), &self.text);
        path.map_err(|cause| self.blame(format_args!("{:?}: {cause}", self.text)))
    }
}

pub trait FromScalar: Sized {
    const EXPECTED: &str;
    fn from_text(text: &str) -> Option<Self>;
}

impl FromScalar for u32 {
    const EXPECTED: &str = "a whole number from 0 to 4294967295";
    fn from_text(text: &str) -> Option<Self> {
        text.parse().ok()
    }
}

impl FromScalar for i64 {
    const EXPECTED: &str = "a whole number";
    fn from_text(text: &str) -> Option<Self> {
        text.parse().ok()
    }
}

impl FromScalar for f64 {
    const EXPECTED: &str = "a number within the limit of a billion either way";
    fn from_text(text: &str) -> Option<Self> {
        text.parse().ok().filter(|number: &f64| number.abs() <= LARGEST)
    }
}

impl FromScalar for bool {
    const EXPECTED: &str = "true or false";
    fn from_text(text: &str) -> Option<Self> {
        match text {
            "1" | "true" => Some(true),
            "0" | "false" => Some(false),
            _ => None,
        }
    }
}

impl FromScalar for Rgba {
    const EXPECTED: &str = "a colour, as #rrggbb or #aarrggbb";
    fn from_text(text: &str) -> Option<Self> {
        let digits = text.trim_start_matches('#');
        let [alpha, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
        match digits.len() {
            6 => Some([red, green, blue, 255]),
            8 => Some([red, green, blue, alpha]),
            _ => None,
        }
    }
}
