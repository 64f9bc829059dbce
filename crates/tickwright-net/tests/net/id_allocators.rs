//! A client mints the ids that its server does, or is refused.

use crate::table::*;

fn minting(setup: Setup) -> Setup {
    setup.id_allocator(|nth| format!("unit {nth}"))
}

#[test]
fn a_client_without_the_servers_id_allocator_is_refused() -> Result {
    let plain = Rules::new().system(|world: &mut World| world.spawn(()).map(drop));
    let sim = minting(Setup::new(TickRate::hz(20), plain.clone())).build("mint")?;
    let mut table = Table::new(hosting(Mode::Inputs), sim);

    let stranger = table.invite(Joining::new(plain.clone()));
    table.until(|table| table.guests[stranger].reason().is_some());
    assert_eq!(table.guests[stranger].reason(), Some(Reason::Rules));

    table.seat(table.joining());
    table.seat(Joining::new(plain).setup(minting));
    table.finish(Mode::Inputs);
    Ok(())
}
