//! The inspector with nothing but a session and egui. Its widgets are worked in the renderer's tests.

use egui::epaint::Shape;
use egui::{Event as Input, Modifiers, PointerButton, Pos2, Rect, pos2};
use tickwright_core::*;
use tickwright_inspector::{Extension, Inspector};
use tickwright_net::{Hosting, Joining, in_process};
use tickwright_session::Session;

struct Weather;

impl Extension for Weather {
    fn tabs(&self) -> &[&'static str] {
        &["Weather"]
    }

    fn show_tab(&mut self, _: &str, ui: &mut egui::Ui) {
        ui.label("It is raining");
    }
}

struct Desk {
    context: egui::Context,
    inspector: Inspector,
    session: Option<Session>,
    texts: Vec<(String, Pos2)>,
}

impl Desk {
    fn new(session: Option<Session>) -> Self {
        let mut inspector = Inspector::new();
        inspector.open();
        let mut desk =
            Self { context: egui::Context::default(), inspector, session, texts: Vec::new() };
        desk.frame(None);
        desk.frame(None);
        desk
    }

    fn frame(&mut self, event: Option<Input>) {
        let screen_rect = Some(Rect::from_min_max(Pos2::ZERO, pos2(1100.0, 700.0)));
        let input =
            egui::RawInput { screen_rect, events: Vec::from_iter(event), ..Default::default() };
        let mut output = self.context.run_ui(input, |ui| {
            self.inspector.show_with(ui, self.session.as_mut(), &mut Weather);
        });
        output.textures_delta.clear();
        self.texts.clear();
        for clipped in &output.shapes {
            if let Shape::Text(text) = &clipped.shape {
                self.texts.push((text.galley.text().into(), text.visual_bounding_rect().center()));
            }
        }
    }

    #[track_caller]
    fn find(&self, part: &str) -> Pos2 {
        let found = self.texts.iter().find(|(text, _)| text.contains(part));
        found.unwrap_or_else(|| panic!("no {part:?} in {:#?}", self.texts)).1
    }

    #[track_caller]
    fn click(&mut self, part: &str) {
        let pos = self.find(part);
        self.frame(Some(Input::PointerMoved(pos)));
        for pressed in [true, false] {
            let button = PointerButton::Primary;
            self.frame(Some(Input::PointerButton {
                pos,
                button,
                pressed,
                modifiers: Modifiers::NONE,
            }));
        }
        self.frame(None);
    }

    fn session(&mut self) -> &mut Session {
        self.session.as_mut().unwrap()
    }
}

fn yard() -> Result<Simulation> {
    Simulation::new("yard", TickRate::hz(20), Rules::new())
}

#[test]
fn it_pauses_and_goes_back_through_local_play() -> Result {
    let mut desk = Desk::new(Some(Session::alone(yard()?)));
    desk.session().run_ticks(10)?;
    desk.click("Back");
    assert!(desk.session().is_paused());
    assert_eq!(desk.session().simulation().tick(), 9);
    desk.click("Play on");
    assert!(!desk.session().is_paused());
    Ok(())
}

#[test]
fn a_hosted_match_has_graphs_of_its_network_and_no_timeline() -> Result {
    let (server_end, client_end) = in_process();
    let server = Hosting::new().start(yard()?, server_end)?;
    let mut desk = Desk::new(Some(Session::host(server, Joining::new(Rules::new()), client_end)?));
    desk.click("Network");
    desk.find("ms round trip");
    desk.find("Only local play and replays have a timeline");
    Ok(())
}

#[test]
fn added_tabs_are_shown_with_a_match_or_without() -> Result {
    for session in [None, Some(Session::alone(yard()?))] {
        let mut desk = Desk::new(session);
        desk.click("Weather");
        desk.find("It is raining");
    }
    Ok(())
}

#[test]
fn a_sketch_is_drawn_while_it_is_ticked_and_is_cut_off_behind_the_eye() -> Result {
    use math::DVec3;
    let rules = Rules::new().sketch("Axis", |_, sketch| {
        sketch.line(DVec3::Z * -5.0, DVec3::Z * 5.0, [255, 0, 0]);
        Ok(())
    });
    let mut desk =
        Desk::new(Some(Session::alone(Simulation::new("yard", TickRate::hz(20), rules)?)));
    let depths = |desk: &mut Desk| {
        let world = desk.session.as_ref().unwrap().simulation().world();
        let sketch = desk.inspector.sketch(world, DVec3::Y, DVec3::NEG_Z);
        Vec::from_iter(sketch.lines().iter().map(|line| line.ends.map(|end| end.z.floor())))
    };
    assert!(depths(&mut desk).is_empty());
    desk.click("Axis");
    assert_eq!(depths(&mut desk), [[-5.0, -1.0]]);
    desk.click("Axis");
    assert!(depths(&mut desk).is_empty());
    Ok(())
}
