//! What happens in a tick. Lengths are in pixels from the middle of the floor, and times in ticks.

use tickwright_core::math::{self, Vec2};
use tickwright_core::{
    Blend, Deferred, Entity, Inputs, Query, Res, Result, Rules, Seat, Setup, Simulation, State,
    TickRate, World,
};

pub const BODY: Vec2 = Vec2::new(56.0, 150.0);
/// The end of a punch, from the feet of a fighter who faces right.
pub const FIST: Vec2 = Vec2::new(84.0, 100.0);
pub const FULL_HEALTH: u8 = 100;
pub const WINS_NEEDED: u8 = 2;
/// The tick of a punch on which it lands.
pub const PUNCH_LANDS: u8 = 7;
const PUNCH_ENDS: u8 = 20;
const STUN_TICKS: u8 = 14;
const WALL: f32 = 420.0;
const WALK_SPEED: f32 = 4.0;
const JUMP_SPEED: f32 = 20.0;
const GRAVITY: f32 = 1.0;

/// The input. The first three are held, and the last two are presses that count once.
#[derive(State, Clone, Copy, Default)]
pub struct Pad {
    pub left: bool,
    pub right: bool,
    pub block: bool,
    pub jump: bool,
    pub punch: bool,
}

impl Pad {
    /// The best guess at the next input.
    pub fn held(&self) -> Self {
        Self { jump: false, punch: false, ..*self }
    }
}

/// Where a fighter's feet are.
#[derive(State, Blend, Clone, Copy)]
pub struct Position(pub Vec2);

#[derive(State, Clone, Copy)]
pub struct Fighter {
    pub seat: Seat,
    pub health: u8,
    pub action: Action,
    /// 1 for right, and -1 for left.
    pub facing: f32,
    velocity: Vec2,
}

#[derive(State, Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Free,
    Blocking,
    Punching { age: u8 },
    Stunned { ticks_left: u8 },
    Down,
}

/// The event of a punch that lands.
#[derive(State, Clone, Copy)]
pub struct Hit {
    pub at: Vec2,
    pub is_blocked: bool,
}

#[derive(State, Clone, Copy)]
pub struct Bout {
    pub round: u32,
    pub wins: [u8; 2],
    pub stage: Stage,
    pub ticks_left: u32,
}

#[derive(State, Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Ready,
    Fight,
    Over { winner: Option<Seat> },
}

impl Bout {
    const FIRST: Self = Self { round: 1, wins: [0; 2], stage: Stage::Ready, ticks_left: 90 };
}

pub fn rules() -> Rules {
    let rules = Rules::new().game("duel").resource(Bout::FIRST).event::<Hit>();
    rules.predict_input(Pad::held).each(act).each(travel).system(clash).system(referee)
}

pub fn simulation() -> Result<Simulation> {
    let setup = Setup::new(TickRate::hz(60), rules());
    let enter = |seat| move |world: &mut World| world.spawn(corner(seat)).map(drop);
    setup.fill(enter(Seat(0))).fill(enter(Seat(1))).build("ring")
}

/// A fighter as a round begins.
fn corner(seat: Seat) -> (Fighter, Position) {
    let (facing, velocity) = (if seat == Seat(0) { 1.0 } else { -1.0 }, Vec2::ZERO);
    let fighter = Fighter { seat, health: FULL_HEALTH, action: Action::Free, facing, velocity };
    (fighter, Position(Vec2::new(-160.0 * facing, 0.0)))
}

fn act(_: Entity, (me, feet): (&mut Fighter, &Position), pads: Inputs<Pad>, bout: Res<Bout>) {
    let pad = pads.get(me.seat).filter(|_| bout.stage == Stage::Fight);
    let (pad, is_standing) = (pad.map_or_else(Pad::default, |pad| pad.value), feet.0.y == 0.0);
    me.action = match me.action {
        _ if me.health == 0 => Action::Down,
        Action::Stunned { ticks_left: left @ 1.. } => Action::Stunned { ticks_left: left - 1 },
        Action::Punching { age: age @ ..PUNCH_ENDS } => Action::Punching { age: age + 1 },
        _ if pad.punch => Action::Punching { age: 0 },
        _ if pad.block && is_standing => Action::Blocking,
        _ => Action::Free,
    };
    if is_standing && me.action == Action::Free {
        let walk = f32::from(pad.right) - f32::from(pad.left);
        me.velocity = Vec2::new(walk * WALK_SPEED, f32::from(pad.jump) * JUMP_SPEED);
    } else if is_standing {
        me.velocity = Vec2::new(me.velocity.x * 0.8, 0.0);
    } else {
        me.velocity.y -= GRAVITY;
    }
}

fn travel(_: Entity, (me, feet): (&Fighter, &mut Position)) {
    let next = feet.0 + me.velocity;
    feet.0 = Vec2::new(next.x.clamp(-WALL, WALL), math::max(next.y, 0.0));
}

/// Each meets the other as they were when this began, so neither seat has the edge.
fn clash(
    mut fighters: Query<(&mut Fighter, &mut Position)>,
    before: Query<(&Fighter, &Position)>,
    mut deferred: Deferred,
) {
    fighters.each(|entity, (me, feet)| {
        for (_, (foe, foe_feet)) in before.iter().filter(|(other, _)| *other != entity) {
            let (gap, fist) = (foe_feet.0 - feet.0, foe_feet.0 + FIST * Vec2::new(foe.facing, 1.0));
            let towards = if gap.x == 0.0 { me.facing } else { gap.x.signum() };
            let is_in_reach = (0.0..FIST.x + BODY.x / 2.0).contains(&(-gap.x * foe.facing))
                && (0.0..BODY.y).contains(&(fist.y - feet.0.y));
            if matches!(me.action, Action::Free | Action::Blocking) {
                me.facing = towards;
            }
            if foe.action == (Action::Punching { age: PUNCH_LANDS }) && is_in_reach {
                let is_blocked = me.action == Action::Blocking;
                me.health = me.health.saturating_sub(if is_blocked { 2 } else { 15 });
                me.velocity.x = foe.facing * if is_blocked { 4.0 } else { 7.0 };
                if !is_blocked {
                    me.action = Action::Stunned { ticks_left: STUN_TICKS };
                }
                deferred.by(entity).emit(Hit { at: fist, is_blocked });
            }
            if gap.abs().cmplt(BODY * Vec2::new(1.0, 0.75)).all() {
                feet.0.x -= towards * (BODY.x - gap.x.abs()) / 2.0;
            }
        }
    });
}

/// A round ends on a knockout or on time, and goes to whoever has more health.
fn referee(world: &mut World) -> Result {
    let fighters: Vec<_> =
        world.query::<&Fighter, ()>()?.iter().map(|(entity, own)| (entity, *own)).collect();
    let [(_, one), (_, two)] = fighters[..] else { return Err("a duel takes two".into()) };
    let bout = world.resource_mut::<Bout>()?;
    bout.ticks_left -= 1;
    match (bout.stage, bout.ticks_left) {
        (Stage::Ready, 0) => (bout.stage, bout.ticks_left) = (Stage::Fight, 60 * 60),
        (Stage::Fight, left) if left == 0 || one.health == 0 || two.health == 0 => {
            let leader = if one.health > two.health { one.seat } else { two.seat };
            let winner = (one.health != two.health).then_some(leader);
            bout.wins[usize::from(leader.0)] += u8::from(winner.is_some());
            (bout.stage, bout.ticks_left) = (Stage::Over { winner }, 150);
        }
        (Stage::Over { .. }, 0) => {
            *bout = match bout.wins.contains(&WINS_NEEDED) {
                true => Bout::FIRST,
                false => Bout { round: bout.round + 1, wins: bout.wins, ..Bout::FIRST },
            };
            for (entity, fighter) in fighters {
                world.insert(entity, corner(fighter.seat))?;
                world.mark_teleported(entity);
            }
        }
        _ => {}
    }
    Ok(())
}
