//! The options, and what is wrong with some.

use std::cell::Cell;
use std::rc::Rc;

use crate::*;

#[test]
fn what_cannot_be_had_is_an_error_that_names_it() {
    let _turn = turn();
    let refusal = |size: [u32; 2], graphics| {
        Screen::offscreen(size.into(), graphics).err().unwrap().to_string()
    };
    let foreign = if cfg!(windows) { Backend::Metal } else { Backend::Dx12 };
    for backend in [foreign, Backend::WebGpu, Backend::WebGl2] {
        assert!(
            refusal([8, 8], Graphics::new().backend(backend))
                .contains(&format!("`{backend}` cannot start"))
        );
    }
    for wait in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(refusal([8, 8], Graphics::new().probe_wait(wait)).contains("the wait for WebGPU"));
    }
    assert!(refusal([0, 8], Graphics::new()).contains("not 0 by 8"));
    assert!(refusal([8, 1 << 20], Graphics::new()).contains("not 8 by 1048576"));
    assert!(
        refusal([8, 8], Graphics::new().features(wgpu::Features::all()))
            .contains("lacks the features")
    );
    assert!("vulcan".parse::<Backend>().unwrap_err().to_string().contains("vulkan"));
}

#[test]
fn all_features_are_asked_for_unless_a_list_is_given() -> Result {
    for (graphics, has_none) in
        [(Graphics::new(), false), (Graphics::new().features(wgpu::Features::empty()), true)]
    {
        let (studio, found) =
            (Studio::new([8, 8], graphics, Rules::new())?, Rc::new(Cell::new(None)));
        let own = found.clone();
        studio.screen.add_pass(move |context: &mut PassContext<'_>| {
            own.set(Some(context.device.features().is_empty()));
        })?;
        studio.again()?;
        assert_eq!(found.get(), Some(has_none));
    }
    Ok(())
}

#[test]
fn edges_are_smooth_unless_that_is_turned_off() -> Result {
    for is_smooth in [true, false] {
        let graphics = if is_smooth { Graphics::new() } else { Graphics::new().antialias(false) };
        let (studio, mut scene) = (Studio::new([32, 32], graphics, Rules::new())?, stage());
        scene.add(
            square(|own| own.unlit = true),
            Transform { rotation: Quat::from_rotation_z(0.3), ..Transform::IDENTITY },
        )?;
        let shot = studio.shoot(scene)?.shot;
        let mut pixels =
            (0..32 * 32).map(|nth| shot.pixel(UVec2::new(nth % 32, nth / 32)).unwrap());
        assert_eq!(pixels.any(|own| own != Colour::BLACK && own != Colour::WHITE), is_smooth);
    }
    Ok(())
}

#[test]
fn a_device_that_is_lost_or_misused_ends_the_frame_with_an_error() -> Result {
    let faults: [(fn(&wgpu::Device), &str); 2] = [
        (wgpu::Device::destroy, ""),
        (
            |device| {
                drop(device.create_sampler(&wgpu::SamplerDescriptor {
                    anisotropy_clamp: 0,
                    ..Default::default()
                }));
            },
            "drawing failed",
        ),
    ];
    for (fault, words) in faults {
        let studio = Studio::new([8, 8], Graphics::new(), Rules::new())?;
        studio.screen.add_pass(move |context: &mut PassContext<'_>| fault(context.device))?;
        let error = studio.again().err().unwrap();
        assert!(error.kind() == ErrorKind::Io && error.to_string().contains(words), "{error}");
    }
    Ok(())
}

#[test]
fn loading_shows_how_far_it_has_got() -> Result {
    let studio = Studio::new([400, 200], Graphics::new(), Rules::new())?;
    for (done, texts) in [(1, &["Loaded 1 of 2"][..]), (2, &[])] {
        let progress =
            Value::map([("path", "a.glb".into()), ("done", done.into()), ("total", 2.into())]);
        studio.engine.bus().emit(progress.to::<PreloadProgress>()?);
        (0..2).try_for_each(|_| studio.engine.frame(0.0))?;
        assert_eq!(
            studio.screen.texts().into_iter().map(|(text, _)| text).collect::<Vec<_>>(),
            texts
        );
    }
    Ok(())
}
