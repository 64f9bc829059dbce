//! The map and the bodies of `physics-2d`: rooms of 32 by 16 tiles, with ledges and bumps in them.

pub const SIDE: u32 = 256;
/// Balls and boxes in turn, each 0.8 across.
pub const BODIES: u32 = 200;
pub const HALF_WIDTH: f32 = 0.4;
/// Before anything is timed.
pub const SETTLING_TICKS: u64 = 240;
/// A body that is wedged can doze off until its next kick, on either side.
pub const LEAST_AWAKE: usize = 195;
/// A body's kicks are this far apart, which keeps it awake.
const KICK_TICKS: u64 = 80;

pub fn is_solid(x: u32, y: u32) -> bool {
    let (across, up) = (x % 32, y % 16);
    let is_wall = across == 0 || x == SIDE - 1 || up < 2 || y == SIDE - 1;
    let is_ledge = up == 5 && (8..14).contains(&((across + y / 16) % 16));
    let is_bump = up == 2 && (x * 7 + y).is_multiple_of(11);
    is_wall || is_ledge || is_bump
}

pub fn is_ball(body: u32) -> bool {
    body.is_multiple_of(2)
}

/// Four share a room, and the rooms are all over the map.
pub fn start(body: u32) -> [f32; 2] {
    let room = body / 4 * 5 % 128;
    [(room % 8 * 32 + 10 + body % 4 * 3) as f32, (room / 8 * 16 + 9) as f32]
}

/// The velocity that a body is given in a tick, if it is kicked then.
pub fn kick(body: u32, tick: u64) -> Option<[f32; 2]> {
    let turn = tick + u64::from(body);
    let sideways = (turn / KICK_TICKS * 5 + u64::from(body) * 3) % 13;
    turn.is_multiple_of(KICK_TICKS).then_some([sideways as f32 - 6.0, 5.0])
}
