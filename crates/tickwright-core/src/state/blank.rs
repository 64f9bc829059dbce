//! A value at rest, of a type that need not have a `Default`.

use super::decoder::Decoder;
use super::schema::{Node, NodeId, Schema};
use crate::error::Result;

/// A value's bytes, with each part that has a value at rest put to that.
pub struct Blanked {
    pub bytes: Vec<u8>,
    /// Whether every part had one. An enum or a handle has none but its type's default.
    pub is_whole: bool,
}

impl Schema {
    /// The type's default. For a type with none, each part is its own default, or else zero or empty,
    /// or else stays as it is in `bytes`.
    pub(crate) fn blanked(&self, bytes: &[u8]) -> Result<Blanked> {
        let mut out = Blanked { bytes: Vec::new(), is_whole: true };
        self.blank(self.root, None, &mut Decoder::new(bytes), &mut out)?;
        Ok(out)
    }

    /// `of_field` is the default that the struct around this part has for it.
    fn blank(
        &self,
        id: NodeId,
        of_field: Option<Vec<u8>>,
        input: &mut Decoder<'_>,
        out: &mut Blanked,
    ) -> Result {
        let default = of_field.or_else(|| self.default_of_type(id));
        match self.node(id) {
            Node::Array(item, length) if default.is_none() => {
                (0..*length).try_for_each(|_| self.blank(*item, None, input, out))
            }
            Node::Struct(record) if default.is_none() => {
                let past = self.past(id);
                let mut fields = record.fields.iter();
                fields.try_for_each(|(name, field)| {
                    self.blank(*field, past.default_of(name), input, out)
                })
            }
            _ => {
                let last = input.spanned(|input| self.read_part(id, input).map(drop))?;
                out.is_whole &= default.is_some();
                out.bytes.extend_from_slice(default.as_deref().unwrap_or(last));
                Ok(())
            }
        }
    }
}
