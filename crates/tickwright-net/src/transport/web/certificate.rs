//! What a server proves itself with in the TLS handshake.
//!
//! There are two sources. A key of the server's own needs no authority: the join address pins it, and each
//! handshake is given the certificate that `pin.rs` makes from it for the present week. A certificate from
//! PEM files is checked by clients in the usual way, and is read again when the files are renewed.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use tickwright_core::{Error, Result};
use tickwright_files::user_files::{FileKind, Readers};
use wtransport::Identity;
use wtransport::tls::rustls;
use wtransport::tls::rustls::crypto::ring;
use wtransport::tls::rustls::pki_types::pem::PemObject;
use wtransport::tls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use wtransport::tls::rustls::server::{ClientHello, ResolvesServerCert};
use wtransport::tls::rustls::sign::{CertifiedKey, SigningKey};

use crate::error::error;
use crate::transport::pin::{self, Pin, PublicKey};

/// A certificate, with its private key.
pub struct Certificate(Source);

enum Source {
    Own(OwnKey),
    Files(PemFiles, Pem),
}

/// The first line of a file that [`Certificate::kept_in`] wrote.
const OURS: &str = "A Tickwright server's own certificate, and its secret key.\n";
const FILE: FileKind =
    FileKind::new("a certificate", Readers::Owner, |_, start| start.starts_with(OURS.as_bytes()));

impl Certificate {
    /// A new one of the server's own, whose key a join address pins. It renews itself for as long
    /// as the server runs, and the address stays the same.
    pub fn new() -> Result<Self> {
        Self::of_identity(&new_identity()?)
    }

    /// The same, kept in a file that only its owner can read, so that the join address outlasts a
    /// restart. The file does not run out.
    pub fn kept_in(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let failed =
            |cause| error!(Io, "cannot keep the certificate in {}: {cause}", path.display());
        let old = match std::fs::read(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(failed)?,
        };
        if !old.starts_with(OURS.as_bytes()) && !old.is_empty() {
            return Err(failed(io::Error::other("there is another file there")));
        }
        let kept = PrivateKeyDer::from_pem_slice(&old).ok().and_then(|key| OwnKey::new(&key).ok());
        if let Some(kept) = kept {
            return Ok(Self(Source::Own(kept)));
        }
        let new = new_identity()?;
        let certificate = new.certificate_chain().as_slice()[0].to_pem();
        let text = [OURS.into(), certificate, new.private_key().to_secret_pem()].concat();
        FILE.write(path, text.as_bytes()).map_err(failed)?;
        Self::of_identity(&new)
    }

    /// One from PEM files, which clients check against the authorities that their system trusts.
    /// When the files are renewed, a server that is running takes up the new ones.
    pub fn from_pem(chain: impl AsRef<Path>, key: impl AsRef<Path>) -> Result<Self> {
        let files = PemFiles { chain: chain.as_ref().into(), key: key.as_ref().into() };
        let pem = files.read()?;
        Ok(Self(Source::Files(files, pem)))
    }

    fn of_identity(identity: &Identity) -> Result<Self> {
        let key = PrivateKeyDer::try_from(identity.private_key().secret_der()).map_err(unusable)?;
        OwnKey::new(&key).map(|key| Self(Source::Own(key)))
    }

    /// What clients are to know it by, unless that is who signed it.
    pub(crate) fn pin(&self) -> Option<Pin> {
        match &self.0 {
            Source::Own(key) => Some(key.public.pin()),
            Source::Files(..) => None,
        }
    }

    /// TLS 1.3 for a server that shows it.
    pub(crate) fn into_tls(self) -> Result<rustls::ServerConfig> {
        #[expect(deprecated, reason = "it is the one that wtransport is built with")]
        let provider = ring::default_provider();
        let builder = rustls::ServerConfig::builder_with_provider(provider.into())
            .with_protocol_versions(&[&rustls::version::TLS13])
            .map_err(|cause| error!(Network, "cannot set up encryption: {cause}"))?;
        Ok(builder.with_no_client_auth().with_cert_resolver(self.into_resolver()?))
    }

    /// What gives each handshake the certificate of its day.
    fn into_resolver(self) -> Result<Arc<dyn ResolvesServerCert>> {
        Ok(match self.0 {
            Source::Own(key) => Arc::new(key),
            Source::Files(files, pem) => {
                let latest = Mutex::new(Loaded { certified: pem.certify()?, pem });
                Arc::new(Renewable { files, latest })
            }
        })
    }
}

fn new_identity() -> Result<Identity> {
    Identity::self_signed(["localhost"])
        .map_err(|cause| error!(Network, "cannot make a certificate: {cause}"))
}

fn unusable(cause: impl Display) -> Error {
    error!(Argument, "the certificate cannot be used: {cause}")
}

/// A key that has a certificate for every week. See [`pin`].
#[derive(Debug)]
struct OwnKey {
    secret: Arc<dyn SigningKey>,
    public: PublicKey,
}

impl OwnKey {
    fn new(key: &PrivateKeyDer<'_>) -> Result<Self> {
        let secret = ring::sign::any_ecdsa_type(key).map_err(unusable)?;
        // The point is the end of a public key's encoding.
        let point = secret.public_key().and_then(|encoded| encoded.last_chunk().copied());
        let public = point.map(PublicKey).ok_or_else(|| unusable("it has no public key"))?;
        Ok(Self { secret, public })
    }
}

impl ResolvesServerCert for OwnKey {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let certificate = self.public.certificate(pin::this_week());
        Some(Arc::new(CertifiedKey::new(vec![certificate.into()], self.secret.clone())))
    }
}

#[derive(Debug)]
struct PemFiles {
    chain: PathBuf,
    key: PathBuf,
}

/// What those held.
#[derive(Debug, PartialEq)]
struct Pem {
    chain: Vec<CertificateDer<'static>>,
    key: PrivateKeyDer<'static>,
}

impl PemFiles {
    fn read(&self) -> Result<Pem> {
        let failed = |cause: &dyn Display| {
            error!(
                Io,
                "cannot load the certificate {} with the key {}: {cause}",
                self.chain.display(),
                self.key.display()
            )
        };
        let chain: Vec<_> = CertificateDer::pem_file_iter(&self.chain)
            .and_then(Iterator::collect)
            .map_err(|cause| failed(&cause))?;
        if chain.is_empty() {
            return Err(failed(&"there is no certificate in it"));
        }
        let key = PrivateKeyDer::from_pem_file(&self.key).map_err(|cause| failed(&cause))?;
        Ok(Pem { chain, key })
    }
}

impl Pem {
    /// It is an error if the key is not the certificate's.
    fn certify(&self) -> Result<Arc<CertifiedKey>> {
        #[expect(deprecated, reason = "it is the one that wtransport is built with")]
        let provider = ring::default_provider();
        let certified = CertifiedKey::from_der(self.chain.clone(), self.key.clone_key(), &provider);
        certified.map(Arc::new).map_err(unusable)
    }
}

/// Files that an authority's tool replaces every few weeks. They are small, and cost a handshake
/// less to read than its signature does.
#[derive(Debug)]
struct Renewable {
    files: PemFiles,
    latest: Mutex<Loaded>,
}

#[derive(Debug)]
struct Loaded {
    /// What was last read.
    pem: Pem,
    /// The last that could be used.
    certified: Arc<CertifiedKey>,
}

impl ResolvesServerCert for Renewable {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        // Halfway through a renewal a file may be missing, or not belong with the other.
        if let Ok(pem) = self.files.read()
            && pem != latest.pem
        {
            match pem.certify() {
                Ok(certified) => latest.certified = certified,
                Err(error) => tracing::warn!("{}: {error}", self.files.chain.display()),
            }
            latest.pem = pem;
        }
        Some(latest.certified.clone())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use wtransport::tls::Sha256Digest;
    use wtransport::tls::client::ServerHashVerification;
    use wtransport::tls::rustls::client::danger::ServerCertVerifier;
    use wtransport::tls::rustls::pki_types::UnixTime;

    use super::*;

    /// The verifier holds a certificate to what browsers do: its digest, its dates, and 14 days at most.
    fn is_accepted(key: PublicKey, pin: &Pin, server_day: i64, client_day: i64) -> bool {
        let digests = pin::digests(pin, client_day / 7).into_iter().map(Sha256Digest::new);
        let shown = key.certificate(server_day / 7).into();
        let noon = UnixTime::since_unix_epoch(Duration::from_hours(24 * client_day as u64 + 12));
        let name = "localhost".try_into().unwrap();
        ServerHashVerification::new(digests)
            .verify_server_cert(&shown, &[], &name, &[], noon)
            .is_ok()
    }

    fn new_key() -> PublicKey {
        let Source::Own(key) = Certificate::new().unwrap().0 else { unreachable!() };
        key.public
    }

    #[test]
    fn one_address_admits_on_every_day_though_the_clocks_disagree() {
        const END_OF_2049: i64 = 29_219;
        let today = 7 * pin::this_week();
        for first_day in [today, today + 400, END_OF_2049 - 10] {
            let key = new_key();
            for day in first_day..first_day + 22 {
                for error in [-3, 0, 3] {
                    assert!(is_accepted(key, &key.pin(), day, day + error), "{day}, {error}");
                }
            }
        }
    }

    #[test]
    fn an_address_admits_no_other_key() {
        let today = 7 * pin::this_week();
        assert!(!is_accepted(new_key(), &new_key().pin(), today, today));
    }
}
