//! The plugins work together, and leave ordinary names to a game.

use tickwright::prelude::*;
use tickwright::{physics::Physics, space::Space};

#[test]
fn physics_space_and_a_games_own_types_fit_in_one_set_of_rules() -> Result {
    macro_rules! with_components {
        ($rules:expr, $($name:ident)*) => {{
            $(#[derive(State, Clone)] struct $name;)*
            $rules$(.component::<$name>())*
        }};
    }
    let rules = Rules::new().plugin(Physics::new()).plugin(Space::new());
    let rules = with_components!(rules, Position Ship Motion Entry Landed Walker Drive Role Mount);
    assert_eq!(Simulation::new("both", Space::TICK_RATE, rules)?.run_ticks(2)?, 2);
    Ok(())
}
