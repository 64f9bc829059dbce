//! What a server proves itself with.

use std::path::Path;
use std::time::Duration;

use tickwright_core::Result;
use tickwright_files::__network::{Readers, write_for};
use wtransport::Identity;

use crate::error::error;

/// A certificate, with its private key.
pub struct Certificate {
    pub(super) identity: Identity,
    /// Whether clients are to know it by its digest, and not by who signed it.
    pub(super) is_pinned: bool,
}

/// The first line of a file that [`Certificate::kept_in`] wrote.
const OURS: &str = "A Tickwright server's own certificate, and its secret key.\n";

impl Certificate {
    /// A new one that is signed by itself, and that a join address pins. It is good for 14 days,
    /// which is the most that browsers allow.
    pub fn new() -> Result<Self> {
        // It starts a little in the past, for clients whose clocks are behind.
        let start = wtransport::tls::self_signed::time::OffsetDateTime::now_utc()
            - Duration::from_secs(6 * 3600);
        let names = Identity::self_signed_builder().subject_alt_names(["localhost"]);
        let identity = names.not_before(start).validity_days(14).build();
        let identity =
            identity.map_err(|cause| error!(Network, "cannot make a certificate: {cause}"))?;
        Ok(Self { identity, is_pinned: true })
    }

    /// The same, kept in a file that only its owner can read, so that the join address outlasts a
    /// restart. One that is a week old is replaced.
    pub fn kept_in(path: impl AsRef<Path>) -> Result<Self> {
        const WEEK: Duration = Duration::from_secs(7 * 24 * 3600);
        let path = path.as_ref();
        let failed =
            |cause| error!(Io, "cannot keep the certificate in {}: {cause}", path.display());
        if let Ok(old) = std::fs::read(path) {
            if !old.starts_with(OURS.as_bytes()) && !old.is_empty() {
                return Err(failed(std::io::Error::other("there is another file there")));
            }
            let age = path.metadata().and_then(|file| file.modified()).map_err(failed)?.elapsed();
            if let Some(kept) =
                Self::from_pem(path, path).ok().filter(|_| age.is_ok_and(|age| age < WEEK))
            {
                return Ok(Self { is_pinned: true, ..kept });
            }
        }
        let new = Self::new()?;
        let (chain, key) =
            (new.identity.certificate_chain().as_slice(), new.identity.private_key());
        let text = [OURS.into(), chain[0].to_pem(), key.to_secret_pem()].concat();
        write_for(Readers::Owner, path, text.as_bytes()).map_err(failed)?;
        Ok(new)
    }

    /// One from PEM files, which clients check against the authorities that their system trusts.
    pub fn from_pem(chain: impl AsRef<Path>, key: impl AsRef<Path>) -> Result<Self> {
        let (chain, key) = (chain.as_ref(), key.as_ref());
        let failed = |cause: &dyn std::fmt::Display| {
            error!(
                Io,
                "cannot load the certificate {} with the key {}: {cause}",
                chain.display(),
                key.display()
            )
        };
        let runtime = tokio::runtime::Builder::new_current_thread()
            .build()
            .map_err(|cause| failed(&cause))?;
        let identity = runtime
            .block_on(Identity::load_pemfiles(chain, key))
            .map_err(|cause| failed(&cause))?;
        match identity.certificate_chain().as_slice() {
            [] => Err(failed(&"there is no certificate in it")),
            _ => Ok(Self { identity, is_pinned: false }),
        }
    }
}
