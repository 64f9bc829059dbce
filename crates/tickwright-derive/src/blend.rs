//! `#[derive(Blend)]`.

use proc_macro2::TokenStream as Tokens;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Field, Result, parse_quote};

pub fn expand(input: &DeriveInput, root: &Tokens) -> Result<Tokens> {
    let name = &input.ident;
    let Data::Struct(data) = &input.data else {
        let advice = "`Blend` can be derived only for a struct, since nothing lies between two \
                      variants; implement it by hand, or mark the field that holds this `#[blend(skip)]`";
        return Err(Error::new_spanned(name, advice));
    };
    if let Some(attribute) = input.attrs.iter().find(|own| own.path().is_ident("blend")) {
        return Err(Error::new_spanned(attribute, "`#[blend(skip)]` goes on a field"));
    }

    let mut generics = input.generics.clone();
    let is_generic = !generics.params.is_empty();
    let mut fields = Vec::new();
    for (field, member) in data.fields.iter().zip(data.fields.members()) {
        let ty = &field.ty;
        // The calls have the span of the field's type, so that a missing trait is reported there.
        let (bound, value) = if is_skipped(field)? {
            let clone = quote_spanned!(ty.span()=> <#ty as ::core::clone::Clone>::clone);
            (quote!(::core::clone::Clone), quote!(#clone(&__next.#member)))
        } else {
            let blend = quote_spanned!(ty.span()=> <#ty as #root::Blend>::blend);
            (quote!(#root::Blend), quote!(#blend(&self.#member, &__next.#member, __fraction)))
        };
        fields.push(quote!(#member: #value));
        // The bounds are on the fields' types, so a parameter that only skipped fields use need not blend.
        if is_generic {
            generics.make_where_clause().predicates.push(parse_quote!(#ty: #bound));
        }
    }

    let (parameters, arguments, bounds) = generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        impl #parameters #root::Blend for #name #arguments #bounds {
            #[inline]
            fn blend(&self, __next: &Self, __fraction: f64) -> Self {
                Self { #(#fields),* }
            }
        }
    })
}

fn is_skipped(field: &Field) -> Result<bool> {
    let mut is_skipped = false;
    for attribute in field.attrs.iter().filter(|own| own.path().is_ident("blend")) {
        attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident("skip") {
                return Err(meta.error("expected `skip`"));
            }
            is_skipped = true;
            Ok(())
        })?;
    }
    Ok(is_skipped)
}
