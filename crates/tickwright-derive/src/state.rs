//! `#[derive(State)]`.

use proc_macro2::TokenStream as Tokens;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    Attribute, Data, DeriveInput, Error, Expr, Fields, GenericParam, Ident, LitStr, Member, Result,
    Type, Variant,
};

/// A struct, or one variant of an enum.
struct Record {
    name: String,
    former_names: Vec<String>,
    path: Tokens,
    parts: Vec<Part>,
}

/// A field.
struct Part {
    member: Member,
    /// A type with the functions of `Field` for this field: its own, or an adapter's.
    codec: Tokens,
    ty: Type,
    former_names: Vec<String>,
    default: Option<Expr>,
    precision: Option<Expr>,
    is_adapted: bool,
}

impl Part {
    fn label(&self) -> String {
        match &self.member {
            Member::Named(ident) => ident.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        }
    }
}

impl Record {
    fn parse(ident: &Ident, path: Tokens, fields: &Fields, root: &Tokens) -> Result<Self> {
        let mut parts = Vec::new();
        for (field, member) in fields.iter().zip(fields.members()) {
            let ty = &field.ty;
            let mut codec = quote_spanned!(ty.span()=> <#ty as #root::Field>);
            let (mut former_names, mut default) = (Vec::new(), None);
            let mut precision = None;
            let mut is_adapted = false;
            for attribute in ours(&field.attrs) {
                attribute.parse_nested_meta(|meta| {
                    if meta.path.is_ident("with") {
                        let adapter: Type = meta.value()?.parse()?;
                        codec = quote!(<#root::__derive::Adapted<#adapter>>);
                        is_adapted = true;
                    } else if meta.path.is_ident("was") {
                        former_names.push(meta.value()?.parse::<LitStr>()?.value());
                    } else if meta.path.is_ident("default") {
                        default = Some(meta.value()?.parse()?);
                    } else if meta.path.is_ident("precision") {
                        precision = Some(meta.value()?.parse()?);
                    } else {
                        return Err(meta.error(
                            "expected `with = Adapter`, `was = \"…\"`, `default = …` or `precision = …`",
                        ));
                    }
                    Ok(())
                })?;
            }
            if let Some(precision) = precision.as_ref().filter(|_| is_adapted) {
                let why = "a field with an adapter is always sent exactly, since that may refuse a value near its own";
                return Err(Error::new_spanned(precision, why));
            }
            let ty = ty.clone();
            parts.push(Part { member, codec, ty, former_names, default, precision, is_adapted });
        }
        Ok(Self { name: ident.unraw().to_string(), former_names: Vec::new(), path, parts })
    }

    /// What a field is known by in its type: `field`, or in an enum `Variant.field`.
    fn place_of(&self, part: &Part, is_enum: bool) -> String {
        if is_enum { format!("{}.{}", self.name, part.label()) } else { part.label() }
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
        let labels = self.parts.iter().map(Part::label);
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
    let Options { name, former_names, hierarchy } = options(input)?;
    let full_name = full_name(input, &name, root)?;
    let (field, records) = match &input.data {
        Data::Struct(data) => {
            let record = Record::parse(ident, quote!(Self), &data.fields, root)?;
            (structure(&record, root), vec![record])
        }
        Data::Enum(data) if !data.variants.is_empty() => {
            let variants = data.variants.iter().map(|each| variant(each, root));
            let variants = variants.collect::<Result<Vec<_>>>()?;
            (enumeration(&variants, root)?, variants)
        }
        _ => return Err(Error::new(ident.span(), "state is a struct, or an enum with a variant")),
    };

    let is_enum = matches!(input.data, Data::Enum(_));
    let past = past(&former_names, &records, is_enum, root);
    let precisions = precisions(&records, is_enum);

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
            const PAST: #root::__derive::Past = #past;
            #precisions
            fn name() -> ::std::string::String { #full_name }
            #key
        }
    })
}

fn ours(attributes: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attributes.iter().filter(|attribute| attribute.path().is_ident("state"))
}

fn variant(variant: &Variant, root: &Tokens) -> Result<Record> {
    let ident = &variant.ident;
    let mut record = Record::parse(ident, quote!(Self::#ident), &variant.fields, root)?;
    for attribute in ours(&variant.attrs) {
        attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident("was") {
                return Err(meta.error("a variant takes only `#[state(was = \"…\")]`"));
            }
            record.former_names.push(meta.value()?.parse::<LitStr>()?.value());
            Ok(())
        })?;
    }
    Ok(record)
}

struct Options {
    name: String,
    former_names: Vec<String>,
    hierarchy: bool,
}

fn options(input: &DeriveInput) -> Result<Options> {
    let (mut name, mut former_names, mut hierarchy) =
        (input.ident.unraw().to_string(), Vec::new(), false);
    for attribute in ours(&input.attrs) {
        attribute.parse_nested_meta(|meta| {
            if meta.path.is_ident("name") {
                name = meta.value()?.parse::<LitStr>()?.value();
            } else if meta.path.is_ident("was") {
                former_names.push(meta.value()?.parse::<LitStr>()?.value());
            } else if meta.path.is_ident("hierarchy") {
                hierarchy = true;
            } else {
                return Err(meta.error("expected `name = \"…\"`, `was = \"…\"` or `hierarchy`"));
            }
            Ok(())
        })?;
    }
    Ok(Options { name, former_names, hierarchy })
}

/// What a save from before a change to the type needs: former names, and defaults for new fields.
/// Levels use those defaults too.
fn past(former_names: &[String], records: &[Record], is_enum: bool, root: &Tokens) -> Tokens {
    let mut names: Vec<_> = former_names.iter().map(|former| quote!(("", #former))).collect();
    let (mut defaults, mut declared) = (Vec::new(), Vec::new());
    let default_of = |ty: Tokens| quote!(#root::__derive::DefaultOf::<#ty>::NEW.get());
    let whole = default_of(quote!(Self));
    for record @ Record { name, former_names, parts, .. } in records {
        names.extend(former_names.iter().map(|former| quote!((#name, #former))));
        for part @ Part { member, codec, ty, former_names, default, .. } in parts {
            let place = record.place_of(part, is_enum);
            names.extend(former_names.iter().map(|former| quote!((#place, #former))));
            if default.is_some() {
                declared.push(place.clone());
            }
            let own = default_of(quote!(#ty));
            let of_field = quote!(#own.map(|__field| #codec::encode(&__field, __out)));
            defaults.push(match default {
                Some(default) => quote!(#place => {
                    let __field: #ty = #default;
                    ::core::option::Option::Some(#codec::encode(&__field, __out))
                }),
                None if is_enum => quote!(#place => #of_field,),
                None => quote!(#place => #whole
                    .map(|__whole| #codec::encode(&__whole.#member, __out))
                    .or_else(|| #of_field),),
            });
        }
    }
    quote!(#root::__derive::Past::new(&[#(#names),*], &[#(#declared),*], |__place, __out| {
        #[allow(unused_imports)]
        use #root::__derive::NoDefault as _;
        match __place {
            "" => #whole.map(|__whole| <Self as #root::Field>::encode(&__whole, __out)),
            #(#defaults)*
            _ => ::core::option::Option::None,
        }
    }))
}

/// The precisions that its fields state, and the fields that can have none.
fn precisions(records: &[Record], is_enum: bool) -> Tokens {
    let mut stated = Vec::new();
    let mut adapted = Vec::new();
    for record in records {
        for part in &record.parts {
            let place = record.place_of(part, is_enum);
            if let Some(precision) = &part.precision {
                stated.push(quote!((#place, (#precision) as f64)));
            }
            if part.is_adapted {
                adapted.push(place);
            }
        }
    }
    quote! {
        #[allow(unused_parens, clippy::unnecessary_cast)]
        const PRECISIONS: &'static [(&'static str, f64)] = &[#(#stated),*];
        const ADAPTED: &'static [&'static str] = &[#(#adapted),*];
    }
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
        #[inline(always)]
        fn put_plain(&self, __out: &mut &mut [u8], __raw: bool) {
            #(#codecs::put_plain(&self.#members, __out, __raw);)*
        }
        #[inline]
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
