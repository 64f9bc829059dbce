//! Text in scripts that the built-in fonts lack. `cargo xtask test` installs a font that has them.

use crate::studio::*;

fn picture_of(name: &'static str) -> Result<Vec<[u8; 4]>> {
    let studio = Studio::new([64, 32], Graphics::new(), Rules::new())?;
    studio.screen.on_ui(move |_, ui| {
        ui.label(name);
        Ok(())
    });
    (0..3).try_for_each(|_| studio.engine.frame(0.01))?;
    let shot = studio.shoot(Scene::new(studio.engine.assets()))?.shot;
    let pixel = |nth: u32| shot.pixel(UVec2::new(nth % 64, nth / 64)).unwrap().to_array();
    Ok((0..64 * 32).map(pixel).collect())
}

#[test]
fn two_japanese_names_are_not_the_same_two_boxes() -> Result {
    assert!(picture_of("太郎")? == picture_of("太郎")?);
    assert!(picture_of("太郎")? != picture_of("次郎")?);
    Ok(())
}
