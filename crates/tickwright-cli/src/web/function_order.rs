//! Putting a module's functions in the order of their names, so that it compresses better.
//!
//! The instances of a generic function are nearly the same bytes, but gzip looks back only 32 kB, and wasm-bindgen
//! leaves the functions in order of size. By name they are neighbours, which takes a twelfth off the download.

use std::collections::BTreeMap;
use std::convert::Infallible;

use wasm_encoder::reencode::{Error, Reencode, utils};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Parser,
    Payload, TypeRef,
};

/// Gives the same program, without the names.
pub fn sort_functions(bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let mut sorted = Module::new();
    Order::of(bytes)?.parse_core_module(&mut sorted, Parser::new(0), bytes)?;
    Ok(sorted.finish())
}

/// A function's index counts the imported ones first, which stay as they are. Its position is among the rest.
struct Order {
    /// By new position.
    old_positions: Vec<usize>,
    /// By old index.
    new_indices: Vec<u32>,
}

impl Order {
    fn of(bytes: &[u8]) -> Result<Self, Error> {
        let mut imported = 0;
        let mut defined = 0;
        let mut names = BTreeMap::new();
        for payload in Parser::new(0).parse_all(bytes) {
            match payload? {
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        imported += usize::from(matches!(import?.ty, TypeRef::Func(_)));
                    }
                }
                Payload::FunctionSection(functions) => defined = functions.count() as usize,
                Payload::CustomSection(section) => read_names(&section, &mut names)?,
                _ => {}
            }
        }

        let mut old_positions = Vec::from_iter(0..defined);
        old_positions.sort_by_key(|position| names.get(&(imported + position)));
        let mut new_indices = Vec::from_iter(0..(imported + defined) as u32);
        for (new_position, old_position) in old_positions.iter().enumerate() {
            new_indices[imported + old_position] = (imported + new_position) as u32;
        }
        Ok(Self { old_positions, new_indices })
    }
}

fn read_names<'a>(
    section: &CustomSectionReader<'a>,
    names: &mut BTreeMap<usize, &'a str>,
) -> Result<(), Error> {
    let KnownCustom::Name(subsections) = section.as_known() else { return Ok(()) };
    for subsection in subsections {
        let Name::Function(namings) = subsection? else { continue };
        for naming in namings {
            let naming = naming?;
            names.insert(naming.index as usize, naming.name);
        }
    }
    Ok(())
}

impl Reencode for Order {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Result<u32, Error> {
        Ok(self.new_indices[old as usize])
    }

    fn parse_function_section(
        &mut self,
        functions: &mut FunctionSection,
        section: FunctionSectionReader<'_>,
    ) -> Result<(), Error> {
        let types: Vec<_> = section.into_iter().collect::<Result<_, _>>()?;
        for &position in &self.old_positions {
            functions.function(types[position]);
        }
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        code: &mut CodeSection,
        section: CodeSectionReader<'_>,
    ) -> Result<(), Error> {
        let bodies: Vec<_> = section.into_iter().collect::<Result<_, _>>()?;
        for position in self.old_positions.clone() {
            self.parse_function_body(code, bodies[position].clone())?;
        }
        Ok(())
    }

    fn parse_custom_section(
        &mut self,
        module: &mut Module,
        section: CustomSectionReader<'_>,
    ) -> Result<(), Error> {
        if section.name() == "name" {
            return Ok(());
        }
        utils::parse_custom_section(self, module, section)
    }
}
