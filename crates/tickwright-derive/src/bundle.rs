//! `#[derive(Bundle)]`, and `#[derive(Class)]`, which is a bundle with a name and hooks.

use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Data, DeriveInput, Error, Fields, LitStr, Result, Token};

pub fn expand_bundle(input: &DeriveInput, root: &Tokens) -> Result<Tokens> {
    let fields = fields(input)?;
    let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
    let bundle = bundle(input, fields, root, false);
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

pub fn expand_class(input: &DeriveInput, root: &Tokens) -> Result<Tokens> {
    let (ident, fields) = (&input.ident, fields(input)?);
    if !input.generics.params.is_empty() {
        return Err(Error::new(ident.span(), "a class cannot be generic"));
    }
    let (name, tags) = class_options(input)?;
    let mut declarations = Vec::new();
    for field in fields {
        let Some(member) = &field.ident else {
            return Err(Error::new(
                ident.span(),
                "name the fields of a class: levels use the names",
            ));
        };
        let mut declare = quote!(component);
        for attribute in field.attrs.iter().filter(|a| a.path().is_ident("class")) {
            attribute.parse_nested_meta(|meta| {
                if !meta.path.is_ident("behaviour") {
                    return Err(meta.error("a field takes only `#[class(behaviour)]`"));
                }
                declare = quote!(behaviour);
                Ok(())
            })?;
        }
        let label = member.unraw().to_string();
        declarations.push(quote!(__class.#declare(#label, __defaults.#member);));
    }
    let bundle = bundle(input, fields, root, true);
    Ok(quote! {
        #bundle

        #[automatically_derived]
        impl #root::Class for #ident {
            const NAME: &'static str = #name;
            const TAGS: &'static [&'static str] = &[#(#tags),*];
            fn declare(__class: &mut #root::__derive::ClassBuilder<'_>) {
                let __defaults = <Self as ::core::default::Default>::default();
                #(#declarations)*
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

fn class_options(input: &DeriveInput) -> Result<(String, Vec<LitStr>)> {
    let (mut name, mut tags) = (input.ident.unraw().to_string(), Vec::new());
    for attribute in input.attrs.iter().filter(|a| a.path().is_ident("class")) {
        attribute.parse_nested_meta(|meta| {
            if meta.path.is_ident("name") {
                name = meta.value()?.parse::<LitStr>()?.value();
            } else if meta.path.is_ident("tags") {
                let list;
                syn::parenthesized!(list in meta.input);
                tags.extend(Punctuated::<LitStr, Token![,]>::parse_terminated(&list)?);
            } else {
                return Err(meta.error("expected `name = \"…\"` or `tags(\"…\")`"));
            }
            Ok(())
        })?;
    }
    Ok((name, tags))
}

fn fields(input: &DeriveInput) -> Result<&Fields> {
    match &input.data {
        Data::Struct(data) => Ok(&data.fields),
        _ => Err(Error::new(input.ident.span(), "expected a struct whose fields are components")),
    }
}

fn bundle(input: &DeriveInput, fields: &Fields, root: &Tokens, is_class: bool) -> Tokens {
    let ident = &input.ident;
    let members: Vec<_> = fields.members().collect();
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    let check_class = is_class.then(|| quote!(__check.class::<Self>()?;));
    let write_class = is_class.then(|| quote!(__writer.class::<Self>();));
    quote! {
        #[automatically_derived]
        impl #parameters #root::Bundle for #ident #arguments #bounds {
            #[inline]
            fn check(&self, __check: &mut #root::__derive::Check<'_>) -> #root::Result {
                #check_class
                #(#root::Bundle::check(&self.#members, __check)?;)*
                ::core::result::Result::Ok(())
            }
            #[inline]
            fn write(self, __writer: &mut #root::__derive::Writer<'_>) {
                #write_class
                #(#root::Bundle::write(self.#members, __writer);)*
            }
        }
    }
}
