//! Estimating what share of a link's packets are lost.
//!
//! Only a receiver can tell: packets are numbered, so a gap in the numbers is a loss. It keeps running
//! counts of the packets that it expected and those that came, and reports the share in each packet that
//! it sends. What a sender wants to know is the loss of its own packets, so that is the peer's report.

/// The counts fade by this with each packet, and so cover about the last hundred.
const MEMORY: f64 = 0.99;
/// A longer run of losses is an outage, and says little of the packets to come.
const LONGEST_GAP: u64 = 8;
/// A report is a byte, and this stands for all packets.
const ALL: f64 = 255.0;

#[derive(Default)]
pub struct LossEstimator {
    /// Of the peer's packets.
    highest_number: u64,
    expected: f64,
    arrived: f64,
    /// What the peer last said of ours.
    peers_report: u8,
}

impl LossEstimator {
    /// Counts a packet from the peer, and says whether it is the latest so far. A late one raises only
    /// the count of those that came, and so takes back the loss that its gap was taken for.
    pub fn count_packet(&mut self, number: u64, peers_report: u8) -> bool {
        let step = number.saturating_sub(self.highest_number);
        self.expected = self.expected * MEMORY + step.min(LONGEST_GAP) as f64;
        self.arrived = self.arrived * MEMORY + 1.0;

        let is_latest = step > 0;
        if is_latest {
            self.highest_number = number;
            self.peers_report = peers_report;
        }
        is_latest
    }

    /// What to tell the peer of its packets.
    pub fn report(&self) -> u8 {
        if self.expected <= 0.0 {
            return 0;
        }
        let lost_share = 1.0 - self.arrived / self.expected;
        // Duplicates can make the share negative, which the cast turns to 0.
        (ALL * lost_share) as u8
    }

    /// The share of our packets that the peer says it does not get, from 0 to 1.
    pub fn outgoing_share(&self) -> f64 {
        f64::from(self.peers_report) / ALL
    }
}
