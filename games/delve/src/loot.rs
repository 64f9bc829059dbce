//! What heroes find, and carry.

use tickwright::prelude::*;

use crate::controls::Act;
use crate::heroes::{Health, Hero, Intent};
use crate::weapons::Weapon;

/// In tiles: from how far loot is taken.
const GRASP: f64 = 0.5;
/// In tiles a second.
const PULL_SPEED: f64 = 12.0;
/// What nobody takes is gone after so many seconds.
const LIFETIME: f32 = 25.0;
const POTION_POINTS: u32 = 60;
/// The most potions, and the most bombs.
const POCKET: u32 = 9;

/// Adds what is here to the rules.
pub fn plugin(rules: Rules) -> Rules {
    rules.each(use_things).each(drift).never_predicted().on(receive)
}

/// A row of `items.csv`.
#[derive(State, Clone, Debug, Default)]
pub struct Item {
    /// What players are told.
    pub title: String,
    /// What it does for whoever gets it.
    pub effect: Effect,
    /// In gold, where it is for sale.
    pub price: u32,
    /// In tiles: from how far it flies to a hero, where it lies on the floor.
    pub pull: f64,
}

/// What an item does.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub enum Effect {
    /// So much for everyone in the party.
    Gold(u32),
    /// So many points at once.
    Heal(u32),
    /// One more to drink.
    #[default]
    Potion,
    /// One more to set off.
    Bomb,
    /// So many more points, for good.
    Vigour(u32),
    /// Reloading is faster by this share, for good.
    Haste(f32),
    /// It is added to the others, and held.
    Weapon(Row<Weapon>),
}

/// What a hero carries.
#[derive(State, Clone, Debug, PartialEq)]
pub struct Inventory {
    /// The first is held. There is always one.
    pub weapons: Vec<Row<Weapon>>,
    /// It cannot shoot while this runs.
    pub reload: Timer,
    /// How many times as fast it reloads.
    pub haste: f32,
    /// To buy with.
    pub gold: u32,
    /// To drink.
    pub potions: u32,
    /// To set off.
    pub bombs: u32,
}

impl Default for Inventory {
    fn default() -> Self {
        let weapons = vec![Row::named("crossbow")];
        Self { weapons, reload: Timer::default(), haste: 1.0, gold: 0, potions: 1, bombs: 2 }
    }
}

impl Inventory {
    /// The weapon that it shoots with.
    pub fn held(&self) -> Row<Weapon> {
        self.weapons[0]
    }

    /// Whether an item would be of any use.
    pub fn has_room_for(&self, effect: Effect) -> bool {
        match effect {
            Effect::Potion => self.potions < POCKET,
            Effect::Bomb => self.bombs < POCKET,
            _ => true,
        }
    }

    fn add(&mut self, effect: Effect, health: &mut Health) {
        match effect {
            Effect::Gold(gold) => self.gold += gold,
            // Only time raises one who is down.
            Effect::Heal(points) if health.points > 0 => health.heal(points),
            Effect::Heal(_) => {}
            Effect::Potion => self.potions = POCKET.min(self.potions + 1),
            Effect::Bomb => self.bombs = POCKET.min(self.bombs + 1),
            Effect::Vigour(points) => {
                health.most += points;
                self.add(Effect::Heal(points), health);
            }
            Effect::Haste(share) => self.haste += share,
            Effect::Weapon(weapon) => {
                self.weapons.retain(|own| *own != weapon);
                self.weapons.insert(0, weapon);
            }
        }
    }
}

/// An item on the floor.
#[derive(State, Clone, Copy, Debug)]
pub struct Loot {
    /// What it is.
    pub item: Row<Item>,
    /// It is gone with this.
    pub lifetime: Timer,
}

impl Loot {
    /// One that is dropped in this tick.
    pub fn new(item: Row<Item>, tick: Tick) -> Self {
        Self { item, lifetime: Timer::delay(tick, LIFETIME) }
    }
}

/// An event: its target, a hero, gets an item.
#[derive(State, Clone, Copy, Debug)]
pub struct Gained(pub Row<Item>);

fn use_things(
    _: Entity,
    (hero, health, inventory): (&Hero, &mut Health, &mut Inventory),
    intents: Inputs<Intent>,
) {
    let buttons = Intent::of(hero, health, &intents).buttons;
    if buttons.pressed(Act::Swap) {
        inventory.weapons.rotate_left(1);
    }
    if buttons.pressed(Act::Drink) && inventory.potions > 0 && health.points < health.most {
        inventory.potions -= 1;
        health.heal(POTION_POINTS);
    }
}

/// Loot flies to the nearest hero who has a use for it. Only the pieces that move are written.
fn drift(
    entity: Entity,
    (loot, place): (&Loot, &Transform),
    heroes: Query<(&Health, &Transform)>,
    items: &Table<Item>,
    tick: Tick,
    mut deferred: Deferred,
) {
    if !loot.lifetime.is_running(tick) {
        return deferred.despawn(entity);
    }
    let heals = matches!(items[loot.item].effect, Effect::Heal(_));
    let wants = |health: &Health| health.points > 0 && !(heals && health.points == health.most);
    let takers = heroes.iter().filter(|(_, (health, _))| wants(health));
    let offsets = takers.map(|(hero, (_, own))| (hero, own.translation - place.translation));
    let nearest = offsets.min_by(|(_, a), (_, b)| math::total_cmp(a.length(), b.length()));
    let Some((hero, offset)) = nearest else { return };
    if offset.length() < GRASP {
        deferred.emit(Event::new(Gained(loot.item)).to(hero));
        deferred.despawn(entity);
    } else if offset.length() < items[loot.item].pull {
        let step = offset.normalize() * PULL_SPEED * f64::from(tick.seconds());
        deferred.insert(entity, Transform::at(place.translation + step));
    }
}

fn receive(world: &mut World, gained: &Event<Gained>) -> Result {
    let effect = world.table::<Item>()?[gained.data.0].effect;
    let is_shared = matches!(effect, Effect::Gold(_));
    world.query_mut::<(&mut Inventory, &mut Health), ()>()?.each(|hero, (inventory, health)| {
        if is_shared || gained.target == Some(hero) {
            inventory.add(effect, health);
        }
    });
    Ok(())
}
