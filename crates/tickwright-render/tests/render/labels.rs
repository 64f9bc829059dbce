//! Text and bars in the world.

use crate::*;

/// 50 pixels to the metre, on a [`stage`].
fn studio() -> Result<Studio> {
    let rules = Rules::new().component::<Transform>().component::<Visual>();
    let studio = Studio::new([200, 200], Graphics::new(), rules.clone())?;
    studio.engine.bind(Simulation::new("yard", TickRate::hz(4), rules)?)?;
    studio.engine.show(stage())?;
    Ok(studio)
}

fn shown(studio: &Studio, text: &str) -> Option<egui::Rect> {
    studio.screen.texts().into_iter().find(|(own, _)| own == text).map(|(_, area)| area)
}

fn count(photo: &Photo, colour: Colour) -> usize {
    let pixels = (0..200 * 200).map(|nth| photo.shot.pixel(UVec2::new(nth % 200, nth / 200)));
    pixels.filter(|pixel| *pixel == Some(colour)).count()
}

#[test]
fn a_label_stands_over_a_child_for_one_frame_wherever_the_camera_ends_up() -> Result {
    let studio = studio()?;
    let (cart, rider) = studio.engine.with_simulation(|sim| {
        let cart = sim.spawn(scaled(at(1e7, 0.0, 0.0), [2.0; 3]))?;
        let rider = sim.spawn(at(0.5, 0.0, 0.0))?;
        sim.world_mut().relate(rider, ChildOf, cart)?;
        sim.world_mut().insert(cart, Visual::default())?;
        Ok::<_, Error>((cart, rider))
    })??;
    studio.again()?;
    studio.engine.with_scene(|scene| {
        scene.set_parent(scene.active_camera().unwrap(), scene.node_of(cart))
    })??;

    // The camera learns of this only after the user interface has run.
    studio.engine.with_simulation(|sim| {
        sim.world_mut().get_mut::<Transform>(cart).unwrap().translation.y = 9.0;
        sim.world_mut().mark_teleported(cart);
    })?;
    studio.screen.show_label(rider, Label::new("Ada").above(1.0).shifted(0.0, -5.0));
    studio.again()?;
    assert!(shown(&studio, "Ada").unwrap().center_bottom().distance([150.0, 45.0].into()) < 0.01);
    studio.again()?;
    assert_eq!(shown(&studio, "Ada"), None);
    Ok(())
}

#[test]
fn nothing_is_shown_behind_the_camera_off_the_screen_or_over_what_is_gone() -> Result {
    let studio = studio()?;
    let gone = studio.engine.with_simulation(|sim| {
        let entity = sim.spawn(Transform::IDENTITY)?;
        sim.world_mut().despawn(entity).map(|_| entity)
    })??;
    let places = [DVec3::Z * 60.0, DVec3::X * 9.0, DVec3::NAN].map(Anchor::Place);
    for anchor in places.into_iter().chain([gone.into()]) {
        studio.screen.show_label(anchor, Label::new("lost"));
        studio.screen.show_bar(anchor, Bar::new(1.0));
    }
    assert_eq!(count(&studio.again()?, Colour::BLACK), 200 * 200);
    assert_eq!(studio.screen.texts(), []);
    Ok(())
}

#[test]
fn a_bar_is_as_full_as_it_is_told_in_whole_pixels_at_any_ratio() -> Result {
    for ratio in [1.0, 2.5] {
        let studio = studio()?;
        studio.screen.on_ui(move |_, ui| {
            ui.ctx().set_zoom_factor(ratio);
            Ok(())
        });
        studio.again()?;
        let area = 40.0 * 4.0 * ratio * ratio;
        let sliver = 4.0 * ratio;
        for (share, pixels) in [(0.25, area / 4.0), (7.0, area), (1e-6, sliver), (f32::NAN, 0.0)] {
            let bar = Bar::new(share).size(40.0, 4.0).colour(RED);
            studio.screen.show_bar(DVec3::new(0.513, 1.0, 0.0), bar);
            let photo = studio.again()?;
            assert_eq!(count(&photo, RED), pixels as usize, "{share} at {ratio}");
            assert_eq!(photo.hue([0.513, 0.93, 0.0]) == "r", share > 1.0);
        }
    }
    Ok(())
}

#[test]
fn white_text_can_be_read_on_white_and_is_under_the_interface() -> Result {
    let studio = studio()?;
    studio.engine.with_scene(|scene| scene.set_backdrop(Colour::WHITE))?;
    let show = || studio.screen.show_label(DVec3::ZERO, Label::new("HHH").size(30.0));
    show();
    assert!(count(&studio.again()?, Colour::BLACK) > 20);

    studio.screen.on_ui(|_, ui| {
        ui.painter().rect_filled(ui.max_rect(), 0.0, egui::Color32::BLUE);
        Ok(())
    });
    show();
    assert_eq!(count(&studio.again()?, BLUE), 200 * 200);
    Ok(())
}

#[test]
fn a_players_name_stays_one_short_line_of_text() -> Result {
    let studio = studio()?;
    let name = "<b>Ada</b>\n\u{1b}[31m".repeat(10_000);
    studio.screen.show_label(DVec3::ZERO, Label::new(name).size(10.0));
    studio.screen.show_label(DVec3::ZERO, Label::new("huge").size(f32::INFINITY));
    studio.again()?;
    let (text, area) = &studio.screen.texts()[0];
    assert!(text.starts_with("<b>Ada</b>  [31m"), "{text}");
    assert!(area.width() <= 241.0 && area.height() < 15.0, "{area}");
    Ok(())
}

#[test]
fn floating_text_rises_waits_in_a_pause_and_goes_by_itself() -> Result {
    let studio = studio()?;
    let foot_after = |seconds| {
        studio.engine.frame(seconds).unwrap();
        shown(&studio, "12").map(|area| area.bottom())
    };
    studio.screen.float_label(DVec3::ZERO, Label::new("12"));
    assert_eq!(foot_after(2.0), Some(100.0));
    let risen = foot_after(0.3).unwrap();
    assert!(risen < 80.0, "{risen}");
    studio.engine.pause("a test");
    assert_eq!(foot_after(5.0), Some(risen));
    studio.engine.resume("a test");
    assert_eq!(foot_after(0.7), None);

    (0..300).for_each(|nth| studio.screen.float_label(DVec3::ZERO, Label::new(nth.to_string())));
    studio.again()?;
    assert!(
        studio.screen.texts().into_iter().map(|own| own.0).eq((44..300).map(|n| n.to_string()))
    );
    Ok(())
}
