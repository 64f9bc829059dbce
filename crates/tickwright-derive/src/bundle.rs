//! `#[derive(Bundle)]`, and `#[derive(Class)]`, which is a bundle with a name and hooks.

use proc_macro2::TokenStream as Tokens;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Data, DeriveInput, Error, Field, Fields, LitStr, Result, Token};

pub fn expand_bundle(input: &DeriveInput, root: &Tokens) -> Result<Tokens> {
    let fields = fields(input)?;
    let mut types = Vec::new();
    for field in fields {
        if !is_spawn_only(field)? {
            types.push(&field.ty);
        }
    }
    let members: Vec<_> = fields.members().collect();
    let check = quote!(#(#root::Bundle::check(&self.#members, __check)?;)*);
    let write = quote!(#(#root::Bundle::write(self.#members, __writer);)*);
    let bulk = bulk(fields, root, true, quote!());
    let bundle = bundle(input, root, check, write, bulk);
    let ident = &input.ident;
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    Ok(quote! {
        #bundle

        #[automatically_derived]
        impl #parameters #root::Filter for #ident #arguments #bounds {
            fn test(__types: &mut #root::__derive::Mentions<'_>) -> #root::__derive::Test {
                #root::__derive::all([#(<#types as #root::Filter>::test(__types)),*])
            }
        }

        #[automatically_derived]
        impl #parameters #root::__derive::Readable for #ident #arguments #bounds {
            type Read = (#(<#types as #root::__derive::Readable>::Read,)*);
            type Write = (#(<#types as #root::__derive::Readable>::Write,)*);
        }
    })
}

fn is_spawn_only(field: &Field) -> Result<bool> {
    let mut spawn_only = false;
    for attribute in field.attrs.iter().filter(|a| a.path().is_ident("bundle")) {
        attribute.parse_nested_meta(|meta| {
            spawn_only = meta.path.is_ident("spawn_only");
            spawn_only.then_some(()).ok_or_else(|| meta.error("expected `spawn_only`"))
        })?;
    }
    Ok(spawn_only)
}

pub fn expand_class(input: &DeriveInput, root: &Tokens) -> Result<Tokens> {
    let (ident, fields) = (&input.ident, fields(input)?);
    if !input.generics.params.is_empty() {
        return Err(Error::new(ident.span(), "a class cannot be generic"));
    }
    let (name, former_names, tags) = class_options(input)?;
    let (mut declare, mut check, mut write) = (Vec::new(), Vec::new(), Vec::new());
    let mut is_uniform = tags.is_empty();
    for field in fields {
        let Some(member) = &field.ident else {
            return Err(Error::new(
                ident.span(),
                "name the fields of a class: levels use the names",
            ));
        };
        let (label, part) = (member.unraw().to_string(), part(field)?);
        is_uniform &= !matches!(part, Part::Class);
        declare.push(match part {
            Part::Component => quote!(__class.component(#label, self.#member);),
            Part::Behaviour => quote!(__class.behaviour(#label, self.#member);),
            Part::Class => quote!(#root::Class::declare_fields(self.#member, __class);),
        });
        let (checker, writer) = match part {
            Part::Class => (quote!(Class::check_fields), quote!(Class::write_fields)),
            _ => (quote!(Bundle::check), quote!(Bundle::write)),
        };
        check.push(quote!(#root::#checker(&self.#member, __check)?;));
        write.push(quote!(#root::#writer(self.#member, __writer);));
    }
    let bundle = bundle(
        input,
        root,
        quote!(__check.class::<Self>()?; #root::Class::check_fields(self, __check)?;),
        quote!(__writer.class::<Self>(); #root::Class::write_fields(self, __writer);),
        bulk(fields, root, is_uniform, quote!(__writer.class_all::<Self>(__all.len());)),
    );
    Ok(quote! {
        #bundle

        #[automatically_derived]
        impl #root::Class for #ident {
            const NAME: &'static str = #name;
            const FORMER_NAMES: &'static [&'static str] = &[#(#former_names),*];
            const TAGS: &'static [&'static str] = &[#(#tags),*];
            fn declare_fields(self, __class: &mut #root::__derive::ClassBuilder<'_>) {
                #(#declare)*
            }
            #[inline]
            fn check_fields(&self, __check: &mut #root::__derive::Check<'_>) -> #root::Result {
                #(#check)*
                ::core::result::Result::Ok(())
            }
            #[inline]
            fn write_fields(self, __writer: &mut #root::__derive::Writer<'_>) {
                #(#write)*
            }
        }

        #[automatically_derived]
        impl #root::Filter for #ident {
            fn test(__types: &mut #root::__derive::Mentions<'_>) -> #root::__derive::Test {
                #root::__derive::of_class::<Self>(__types)
            }
        }
    })
}

/// What a field of a class is.
#[derive(Clone, Copy)]
enum Part {
    Component,
    Behaviour,
    Class,
}

fn part(field: &Field) -> Result<Part> {
    let mut part = Part::Component;
    for attribute in field.attrs.iter().filter(|a| a.path().is_ident("class")) {
        attribute.parse_nested_meta(|meta| {
            part = match &meta.path {
                path if path.is_ident("behaviour") => Part::Behaviour,
                path if path.is_ident("flatten") => Part::Class,
                _ => return Err(meta.error("expected `behaviour` or `flatten`")),
            };
            Ok(())
        })?;
    }
    Ok(part)
}

fn class_options(input: &DeriveInput) -> Result<(String, Vec<LitStr>, Vec<LitStr>)> {
    let (mut name, mut former_names, mut tags) =
        (input.ident.unraw().to_string(), Vec::new(), Vec::new());
    for attribute in input.attrs.iter().filter(|a| a.path().is_ident("class")) {
        attribute.parse_nested_meta(|meta| {
            if meta.path.is_ident("name") {
                name = meta.value()?.parse::<LitStr>()?.value();
            } else if meta.path.is_ident("was") {
                former_names.push(meta.value()?.parse()?);
            } else if meta.path.is_ident("tags") {
                let list;
                syn::parenthesized!(list in meta.input);
                tags.extend(Punctuated::<LitStr, Token![,]>::parse_terminated(&list)?);
            } else {
                return Err(meta.error("expected `name = \"…\"`, `was = \"…\"` or `tags(\"…\")`"));
            }
            Ok(())
        })?;
    }
    Ok((name, former_names, tags))
}

fn fields(input: &DeriveInput) -> Result<&Fields> {
    match &input.data {
        Data::Struct(data) => Ok(&data.fields),
        _ => Err(Error::new(input.ident.span(), "expected a struct whose fields are components")),
    }
}

/// The items of `Bundle` by which a batch is written a field at a time, after `prelude`.
fn bulk(fields: &Fields, root: &Tokens, is_uniform: bool, prelude: Tokens) -> Tokens {
    let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
    let members = fields.members();
    let parts: Vec<_> = (0..types.len()).map(|nth| format_ident!("__part_{nth}")).collect();
    quote! {
        const IS_UNIFORM: bool = #is_uniform #(&& <#types as #root::Bundle>::IS_UNIFORM)*;

        fn write_all(__all: ::std::vec::Vec<Self>, __writer: &mut #root::__derive::Writer<'_>) {
            #prelude
            #(let mut #parts = ::std::vec::Vec::with_capacity(__all.len());)*
            for __bundle in __all {
                #(#parts.push(__bundle.#members);)*
            }
            #(#root::Bundle::write_all(#parts, __writer);)*
        }
    }
}

fn bundle(
    input: &DeriveInput,
    root: &Tokens,
    check: Tokens,
    write: Tokens,
    bulk: Tokens,
) -> Tokens {
    let ident = &input.ident;
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #parameters #root::Bundle for #ident #arguments #bounds {
            #[inline]
            fn check(&self, __check: &mut #root::__derive::Check<'_>) -> #root::Result {
                #check
                ::core::result::Result::Ok(())
            }
            #[inline]
            fn write(self, __writer: &mut #root::__derive::Writer<'_>) {
                #write
            }
            #bulk
        }
    }
}
