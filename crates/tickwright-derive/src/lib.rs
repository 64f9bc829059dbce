//! The derive macros of Tickwright. Use them through `tickwright` or `tickwright-core`.
//!
//! Generated code has to name the crate that its user depends on, so a derive of a trait has two
//! entry points, and each of the two crates exports its own under the plain name.

mod action;
mod blend;
mod bundle;
mod embed;
mod state;

use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::{DeriveInput, LitStr, parse_macro_input};

macro_rules! derives {
    ($($(#[$doc:meta])* $name:ident $entry:ident, $core_name:ident $core_entry:ident,
       $attribute:ident => $expand:path;)*) => {$(
        $(#[$doc])*
        #[proc_macro_derive($name, attributes($attribute))]
        pub fn $entry(input: TokenStream) -> TokenStream {
            derive(input, quote!(::tickwright), $expand)
        }

        $(#[$doc])*
        #[proc_macro_derive($core_name, attributes($attribute))]
        pub fn $core_entry(input: TokenStream) -> TokenStream {
            derive(input, quote!(::tickwright_core), $expand)
        }
    )*};
}

derives! {
    /// Makes a type storable: see the `State` trait.
    ///
    /// | Attribute | On | Means |
    /// |---|---|---|
    /// | `#[state(name = "Hull")]` | the type | Pins its stable name, which is otherwise its identifier. |
    /// | `#[state(hierarchy)]` | the type | As a relation it allows one parent, whose despawn takes the children. |
    /// | `#[state(with = MyAdapter)]` | a field | Stores a foreign type through an `Adapter`. |
    /// | `#[state(was = "hp")]` | the type, a field or a variant | A name that it has in older saves. There may be several. |
    /// | `#[state(default = 100)]` | a field | Its value in saves from before it was added. Otherwise that comes from the type's `Default`, or else the field's. |
    /// | `#[state(precision = 0.01)]` | a field | In state sync, each float in it need only be so near the server's on a client. |
    State state, CoreState core_state, state => state::expand;

    /// Names a set of components and relations, for spawns and queries: see the `Bundle` trait.
    ///
    /// Queries pass over a field that is marked `#[bundle(spawn_only)]`, as one that is a `Tag`, an
    /// `Id`, an `Origin`, an array or a class has to be.
    Bundle bundle, CoreBundle core_bundle, bundle => bundle::expand_bundle;

    /// Makes a struct of components and behaviours a class: see the `Class` trait.
    ///
    /// | Attribute | On | Means |
    /// |---|---|---|
    /// | `#[class(name = "Frigate")]` | the type | Pins its stable name, which is otherwise its identifier. |
    /// | `#[class(was = "Corvette")]` | the type | A name that it has in older saves. |
    /// | `#[class(tags("ship", "armed"))]` | the type | Tags that every entity of the class starts with. |
    /// | `#[class(behaviour)]` | a field | The field is a `Behaviour`, whose hooks run. |
    /// | `#[class(flatten)]` | a field | The field is another class, whose fields become this one's. |
    Class class, CoreClass core_class, class => bundle::expand_class;

    /// Lets a struct be drawn between ticks, by blending each of its fields: see the `Blend` trait.
    ///
    /// A field that is marked `#[blend(skip)]` takes the newer value, and needs only to be `Clone`.
    Blend blend, CoreBlend core_blend, blend => blend::expand;
}

/// Numbers the variants of a plain enum, which with `State` and `Copy` makes it an `Action`.
#[proc_macro_derive(Action)]
pub fn action(input: TokenStream) -> TokenStream {
    derive(input, Tokens::new(), |input, _| action::expand(input))
}

/// Every file in a folder and in those below it, for `Assets::embedded`, as in
/// `Assets::embedded(embed_folder!("../assets"))`. The path is from the file that has it, as that of
/// `include_bytes!` is. Files whose names start with a dot are left out.
///
/// A change to any of them builds the program again. A new one is taken in when that next happens.
#[proc_macro]
pub fn embed_folder(input: TokenStream) -> TokenStream {
    let folder = parse_macro_input!(input as LitStr);
    embed::expand(&folder).unwrap_or_else(syn::Error::into_compile_error).into()
}

fn derive(
    input: TokenStream,
    root: Tokens,
    expand: fn(&DeriveInput, &Tokens) -> syn::Result<Tokens>,
) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    expand(&input, &root).unwrap_or_else(syn::Error::into_compile_error).into()
}
