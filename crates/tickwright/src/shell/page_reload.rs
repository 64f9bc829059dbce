//! What a page keeps through a reload.

use web_sys::{Storage, UrlSearchParams};

use super::{Front, Invitation, Launch, Opening, Shell};
use crate::net::Ticket;
use crate::{Result, Role};

/// It is in the tab's session storage, so two tabs are two players. Its key has the page's whole
/// address, so a link to another match is followed.
#[derive(Default, PartialEq)]
pub struct Visit {
    name: String,
    /// What the menu's field has, which in a match is that match's address or code.
    address: String,
    /// While there is a match to come back to.
    ticket: Option<Ticket>,
    spectates: bool,
}

/// The storage and the key. A browser may be set to allow none.
fn place() -> Option<(Storage, String)> {
    let window = web_sys::window()?;
    let key = format!("tickwright/visit/{}", window.location().href().ok()?);
    Some((window.session_storage().ok()??, key))
}

impl Visit {
    pub fn recall() -> Option<Self> {
        let (storage, key) = place()?;
        let fields = UrlSearchParams::new_with_str(&storage.get_item(&key).ok()??).ok()?;
        Some(Self {
            name: fields.get("name")?,
            address: fields.get("address")?,
            ticket: fields.get("ticket").and_then(|text| text.parse().ok()),
            spectates: fields.has("spectates"),
        })
    }

    fn store(&self) -> Option<()> {
        let fields = UrlSearchParams::new().ok()?;
        fields.set("name", &self.name);
        fields.set("address", &self.address);
        if let Some(ticket) = self.ticket {
            fields.set("ticket", &ticket.to_string());
        }
        if self.spectates {
            fields.set("spectates", "");
        }
        let (storage, key) = place()?;
        storage.set_item(&key, &String::from(fields.to_string())).ok()
    }

    /// Has a launch go on from where the page was.
    pub fn resume(self, launch: &mut Launch) {
        if let Some(ticket) = self.ticket
            && let Ok(target) = self.address.parse()
        {
            let invitation = match &launch.opening {
                // It may have a token.
                Opening::Join(linked) if linked.target == target => Invitation::clone(linked),
                _ => Invitation::to(target),
            };
            let invitation =
                Invitation { ticket: Some(ticket), spectates: self.spectates, ..invitation };
            launch.opening = Opening::Join(invitation.into());
        }
        launch.name = Some(self.name);
        launch.address = self.address;
    }
}

impl<F: Front> Shell<F> {
    /// It is stored as it changes, since a page that crashes gets no warning.
    pub(super) fn keep_visit(&mut self) {
        let joined = self
            .invitation
            .as_ref()
            .filter(|_| self.is_playing_as(Role::Guest) || self.is_playing_as(Role::Host));
        let visit = Visit {
            name: self.menus.name.clone(),
            address: self.menus.address.clone(),
            ticket: joined.and_then(|own| own.ticket),
            spectates: joined.is_some_and(|own| own.spectates),
        };
        if visit != self.visit {
            visit.store();
            self.visit = visit;
        }
    }

    /// A page whose engine stops, as when its graphics are lost, is about to be reloaded.
    pub(super) fn keep_seat(&self) -> Result {
        match self.engine.set_session(None)? {
            Some(session) => session.suspend(),
            None => Ok(()),
        }
    }
}
