//! `#[derive(State)]`.

use proc_macro2::TokenStream as Tokens;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Fields, GenericParam, Ident, LitStr, Member, Result, Type};

/// A struct, or one variant of an enum.
struct Record {
    name: String,
    path: Tokens,
    parts: Vec<Part>,
}

/// A field.
struct Part {
    member: Member,
    /// A type with the functions of `Field` for this field: its own, or an adapter's.
    codec: Tokens,
}

impl Record {
    fn parse(ident: &Ident, path: Tokens, fields: &Fields, root: &Tokens) -> Result<Self> {
        let mut parts = Vec::new();
        for (field, member) in fields.iter().zip(fields.members()) {
            let ty = &field.ty;
            let mut codec = quote_spanned!(ty.span()=> <#ty as #root::Field>);
            for attribute in field.attrs.iter().filter(|a| a.path().is_ident("state")) {
                attribute.parse_nested_meta(|meta| {
                    if !meta.path.is_ident("with") {
                        return Err(meta.error("a field takes only `#[state(with = Adapter)]`"));
                    }
                    let adapter: Type = meta.value()?.parse()?;
                    codec = quote!(<#root::__derive::Adapted<#adapter>>);
                    Ok(())
                })?;
            }
            parts.push(Part { member, codec });
        }
        Ok(Self { name: ident.unraw().to_string(), path, parts })
    }

    /// A pattern that binds every field, and the names that it binds.
    fn bind(&self, prefix: &str) -> (Tokens, Vec<Ident>) {
        let names: Vec<_> = (0..self.parts.len()).map(|i| format_ident!("{prefix}{i}")).collect();
        let (path, members) = (&self.path, self.parts.iter().map(|part| &part.member));
        (quote!(#path { #(#members: #names),* }), names)
    }

    fn codecs(&self) -> Vec<&Tokens> {
        self.parts.iter().map(|part| &part.codec).collect()
    }

    fn describe(&self, root: &Tokens) -> Tokens {
        let (name, codecs) = (&self.name, self.codecs());
        let labels = self.parts.iter().map(|part| match &part.member {
            Member::Named(ident) => ident.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        });
        quote!(#root::__derive::record(#name, &[#((#labels, #codecs::describe(__schema))),*]))
    }

    fn decode(&self) -> Tokens {
        let (path, codecs) = (&self.path, self.codecs());
        let members = self.parts.iter().map(|part| &part.member);
        quote!(#path { #(#members: #codecs::decode(__input)?),* })
    }
}

pub fn expand(input: &DeriveInput, root: &Tokens) -> Result<Tokens> {
    let ident = &input.ident;
    let (name, hierarchy) = options(input)?;
    let full_name = full_name(input, &name, root)?;
    let field = match &input.data {
        Data::Struct(data) => {
            structure(&Record::parse(ident, quote!(Self), &data.fields, root)?, root)
        }
        Data::Enum(data) if !data.variants.is_empty() => {
            let variants = data.variants.iter().map(|variant| {
                if let Some(stray) = variant.attrs.iter().find(|a| a.path().is_ident("state")) {
                    return Err(Error::new(stray.span(), "a variant takes no `#[state(…)]`"));
                }
                let ident = &variant.ident;
                Record::parse(ident, quote!(Self::#ident), &variant.fields, root)
            });
            enumeration(&variants.collect::<Result<Vec<_>>>()?, root)?
        }
        _ => return Err(Error::new(ident.span(), "state is a struct, or an enum with a variant")),
    };

    let key = input.generics.params.is_empty().then(|| {
        quote! {
            #[inline]
            fn key() -> u64 { const { #root::__derive::name_key(#name) } }
        }
    });

    let mut generics = input.generics.clone();
    for parameter in generics.type_params_mut() {
        parameter.bounds.push(syn::parse_quote!(#root::Field));
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        impl #parameters #root::Field for #ident #arguments #bounds { #field }

        #[automatically_derived]
        impl #parameters #root::State for #ident #arguments #bounds {
            const HIERARCHY: bool = #hierarchy;
            fn name() -> ::std::string::String { #full_name }
            #key
        }
    })
}

fn options(input: &DeriveInput) -> Result<(String, bool)> {
    let (mut name, mut hierarchy) = (input.ident.unraw().to_string(), false);
    for attribute in input.attrs.iter().filter(|a| a.path().is_ident("state")) {
        attribute.parse_nested_meta(|meta| {
            if meta.path.is_ident("name") {
                name = meta.value()?.parse::<LitStr>()?.value();
            } else if meta.path.is_ident("hierarchy") {
                hierarchy = true;
            } else {
                return Err(meta.error("expected `name = \"…\"` or `hierarchy`"));
            }
            Ok(())
        })?;
    }
    Ok((name, hierarchy))
}

/// The stable name with the names of its generic arguments, so that `Timer<A>` is not `Timer<B>`.
fn full_name(input: &DeriveInput, name: &str, root: &Tokens) -> Result<Tokens> {
    let mut arguments = Vec::new();
    for parameter in &input.generics.params {
        arguments.push(match parameter {
            GenericParam::Type(parameter) => {
                let ident = &parameter.ident;
                quote!(#root::__derive::label::<#ident>())
            }
            GenericParam::Const(parameter) => {
                let ident = &parameter.ident;
                quote!(::std::string::ToString::to_string(&#ident))
            }
            GenericParam::Lifetime(lifetime) => {
                return Err(Error::new(lifetime.span(), "state owns its data and cannot borrow"));
            }
        });
    }
    Ok(match arguments.is_empty() {
        true => quote!(::std::string::String::from(#name)),
        false => quote!(::std::format!("{}<{}>", #name, [#(#arguments),*].join(", "))),
    })
}

fn structure(record: &Record, root: &Tokens) -> Tokens {
    let (codecs, describe, decode) = (record.codecs(), record.describe(root), record.decode());
    let members: Vec<_> = record.parts.iter().map(|part| &part.member).collect();
    quote! {
        const PLAIN: #root::__derive::Plain = #root::__derive::Plain::EMPTY #(.and(#codecs::PLAIN))*;

        fn describe(__schema: &mut #root::__derive::SchemaBuilder) -> #root::__derive::NodeId {
            __schema.structure::<Self>(|__schema| #describe)
        }
        #[inline]
        fn encode(&self, __out: &mut ::std::vec::Vec<u8>) {
            #(#codecs::encode(&self.#members, __out);)*
        }
        #[inline]
        fn put_plain(&self, __out: &mut &mut [u8], __raw: bool) {
            #(#codecs::put_plain(&self.#members, __out, __raw);)*
        }
        fn decode(__input: &mut #root::__derive::Decoder<'_>) -> #root::Result<Self> {
            __input.nested(|__input| ::core::result::Result::Ok(#decode))
        }
        #[inline]
        fn same(&self, __other: &Self) -> bool {
            true #(&& #codecs::same(&self.#members, &__other.#members))*
        }
        fn visit(&mut self, __visitor: &mut dyn #root::__derive::Visitor) {
            #(#codecs::visit(&mut self.#members, __visitor);)*
        }
    }
}

fn enumeration(variants: &[Record], root: &Tokens) -> Result<Tokens> {
    let count = u16::try_from(variants.len())
        .map_err(|_| Error::new(root.span(), "an enum can have at most 65,535 variants"))?;
    let tags: Vec<u16> = (0..count).collect();
    let (mut encode, mut same, mut visit) = (Vec::new(), Vec::new(), Vec::new());
    for (variant, tag) in variants.iter().zip(&tags) {
        let codecs = variant.codecs();
        let ((ours, a), (theirs, b)) = (variant.bind("__a"), variant.bind("__b"));
        encode.push(quote!(#ours => {
            <u16 as #root::Field>::encode(&#tag, __out);
            #(#codecs::encode(#a, __out);)*
        }));
        same.push(quote!((#ours, #theirs) => true #(&& #codecs::same(#a, #b))*,));
        visit.push(quote!(#ours => { #(#codecs::visit(#a, __visitor);)* }));
    }
    let describe = variants.iter().map(|variant| variant.describe(root));
    let decode = variants.iter().map(Record::decode);
    let paths = variants.iter().map(|variant| &variant.path);
    let plain = variants.iter().all(|variant| variant.parts.is_empty()).then(|| {
        quote! {
            const PLAIN: #root::__derive::Plain = <u16 as #root::Field>::PLAIN;
            #[inline]
            fn put_plain(&self, __out: &mut &mut [u8], __raw: bool) {
                <u16 as #root::Field>::put_plain(&match self { #(#paths {} => #tags),* }, __out, __raw);
            }
        }
    });
    Ok(quote! {
        #plain
        fn describe(__schema: &mut #root::__derive::SchemaBuilder) -> #root::__derive::NodeId {
            __schema.enumeration::<Self>(|__schema| ::std::vec![#(#describe),*])
        }
        #[inline]
        fn encode(&self, __out: &mut ::std::vec::Vec<u8>) {
            match self { #(#encode)* }
        }
        fn decode(__input: &mut #root::__derive::Decoder<'_>) -> #root::Result<Self> {
            __input.nested(|__input| match <u16 as #root::Field>::decode(__input)? {
                #(#tags => ::core::result::Result::Ok(#decode),)*
                __tag => ::core::result::Result::Err(#root::__derive::unknown_variant::<Self>(__tag)),
            })
        }
        #[inline]
        #[allow(unreachable_patterns)]
        fn same(&self, __other: &Self) -> bool {
            match (self, __other) { #(#same)* _ => false }
        }
        fn visit(&mut self, __visitor: &mut dyn #root::__derive::Visitor) {
            match self { #(#visit)* }
        }
    })
}
