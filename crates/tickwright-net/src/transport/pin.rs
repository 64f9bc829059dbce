//! How a join address pins a server that has made its own certificate.
//!
//! A browser knows such a server only by the digest of its certificate, and refuses one that is good
//! for more than 14 days. An address has to outlast that. So it pins the server's public key, and
//! the certificate of any week follows from that key, byte for byte: the server shows this week's,
//! and a client works out the digest to expect.
//!
//! A client cannot sign, so the certificates bear no real signature. None is checked on a certificate
//! that is known by its digest. The server proves that it has the secret key in the TLS handshake.
//!
//! These bytes are part of the protocol, which is why no library is left to choose them.

use jiff::Timestamp;
use jiff::tz::Offset;
use p256::elliptic_curve::sec1::ToSec1Point;
use sha2::{Digest, Sha256};

const DAY_SECONDS: i64 = 24 * 3600;
const WEEK_SECONDS: i64 = 7 * DAY_SECONDS;
/// A certificate is good for so long before and after its week, for clocks that disagree.
const MARGIN_SECONDS: i64 = 3 * DAY_SECONDS;

/// The x of a point on the curve P-256.
pub type Pin = [u8; 32];

/// A point on that curve, uncompressed: the byte 4, x and y.
#[derive(Clone, Copy, Debug)]
pub struct PublicKey(pub [u8; 65]);

/// The number of the week that it is, counted from 1970.
pub fn this_week() -> i64 {
    let elapsed = web_time::UNIX_EPOCH.elapsed().unwrap_or_default();
    elapsed.as_secs() as i64 / WEEK_SECONDS
}

/// The digests of the certificates that a server with this pin may show around this week.
pub fn digests(pin: &Pin, week: i64) -> Vec<[u8; 32]> {
    // The pin of a certificate that was made elsewhere is its digest.
    let mut digests = vec![*pin];
    for key in PublicKey::with_pin(pin) {
        for week in week - 1..=week + 1 {
            digests.push(Sha256::digest(key.certificate(week)).into());
        }
    }
    digests
}

impl PublicKey {
    pub fn pin(&self) -> Pin {
        std::array::from_fn(|at| self.0[1 + at])
    }

    /// Two points share each x. Whoever has the secret of one has that of the other.
    fn with_pin(pin: &Pin) -> impl Iterator<Item = Self> {
        [2, 3].into_iter().filter_map(|parity| {
            let compressed = [&[parity], &pin[..]].concat();
            let point = p256::PublicKey::from_sec1_bytes(&compressed).ok()?.to_sec1_point(false);
            point.as_bytes().try_into().ok().map(Self)
        })
    }

    /// Its X.509 certificate for a week, in DER. The fields are those of RFC 5280, section 4.1.
    pub fn certificate(&self, week: i64) -> Vec<u8> {
        let version_3 = element(0xa0, &[&element(INTEGER, &[&[2]])]);
        // Some browsers refuse to meet one issuer's serial number on two certificates.
        let serial = element(INTEGER, &[&[1], &self.pin()[..8], &week.to_be_bytes()]);
        let algorithm = sequence(&[ECDSA_WITH_SHA_256]);
        let common_name = sequence(&[COMMON_NAME, &element(UTF8_STRING, &[b"Tickwright"])]);
        let name = sequence(&[&element(SET, &[&common_name])]);
        let validity = sequence(&[
            &time(week * WEEK_SECONDS - MARGIN_SECONDS),
            &time((week + 1) * WEEK_SECONDS + MARGIN_SECONDS),
        ]);
        let key = sequence(&[&sequence(&[EC_PUBLIC_KEY, P_256]), &bits(&self.0)]);
        // Chromium cannot read a certificate that has no extension.
        let hosts = sequence(&[&element(0x82, &[b"localhost"])]);
        let extension = sequence(&[SUBJECT_ALT_NAME, &element(OCTET_STRING, &[&hosts])]);
        let extensions = element(0xa3, &[&sequence(&[&extension])]);

        let content = sequence(&[
            &version_3,
            &serial,
            &algorithm,
            &name,
            &validity,
            &name,
            &key,
            &extensions,
        ]);
        let one = element(INTEGER, &[&[1]]);
        let signature = bits(&sequence(&[&one, &one]));
        sequence(&[&content, &algorithm, &signature])
    }
}

const INTEGER: u8 = 0x02;
const BIT_STRING: u8 = 0x03;
const OCTET_STRING: u8 = 0x04;
const UTF8_STRING: u8 = 0x0c;
const UTC_TIME: u8 = 0x17;
const GENERALIZED_TIME: u8 = 0x18;
const SEQUENCE: u8 = 0x30;
const SET: u8 = 0x31;

// Object identifiers, each with its tag and length.
const COMMON_NAME: &[u8] = b"\x06\x03\x55\x04\x03";
const SUBJECT_ALT_NAME: &[u8] = b"\x06\x03\x55\x1d\x11";
const EC_PUBLIC_KEY: &[u8] = b"\x06\x07\x2a\x86\x48\xce\x3d\x02\x01";
const P_256: &[u8] = b"\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07";
const ECDSA_WITH_SHA_256: &[u8] = b"\x06\x08\x2a\x86\x48\xce\x3d\x04\x03\x02";

fn element(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    let head = match (content.len() as u16).to_be_bytes() {
        [0, low @ ..0x80] => vec![tag, low],
        [0, low] => vec![tag, 0x81, low],
        [high, low] => vec![tag, 0x82, high, low],
    };
    [head, content].concat()
}

fn sequence(parts: &[&[u8]]) -> Vec<u8> {
    element(SEQUENCE, parts)
}

fn bits(bytes: &[u8]) -> Vec<u8> {
    element(BIT_STRING, &[&[0], bytes])
}

/// The midnight that is so many seconds after 1970 began.
fn time(seconds: i64) -> Vec<u8> {
    let date = Offset::UTC.to_datetime(Timestamp::from_second(seconds).unwrap_or(Timestamp::MAX));
    let text = format!("{:04}{:02}{:02}000000Z", date.year(), date.month(), date.day());
    if date.year() < 2050 {
        element(UTC_TIME, &[&text.as_bytes()[2..]])
    } else {
        element(GENERALIZED_TIME, &[text.as_bytes()])
    }
}
