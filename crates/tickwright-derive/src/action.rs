//! `#[derive(Action)]`.

use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::{Data, DeriveInput, Error};

pub fn expand(input: &DeriveInput) -> syn::Result<Tokens> {
    let name = &input.ident;
    let Data::Enum(actions) = &input.data else {
        return Err(Error::new_spanned(name, "actions are the variants of an enum"));
    };
    if let Some(variant) = actions.variants.iter().find(|variant| !variant.fields.is_empty()) {
        return Err(Error::new_spanned(variant, "an action has no fields"));
    }
    let fits = actions.variants.iter().map(|variant| {
        let variant = &variant.ident;
        let complaint = format!("the number of `{name}::{variant}` is not from 0 to 63");
        quote!(::core::assert!((#name::#variant as u128) < 64, #complaint);)
    });
    Ok(quote! {
        const _: () = { #(#fits)* };

        impl ::core::convert::From<#name> for u8 {
            fn from(action: #name) -> u8 {
                action as u8
            }
        }
    })
}
