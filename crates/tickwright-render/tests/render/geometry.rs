//! Instances, culling, mirrors, depth, lines and passes.

use crate::*;

fn card() -> Arc<Mesh> {
    square(|own| own.unlit = true)
}

#[test]
fn instances_of_a_mesh_are_one_call_with_a_colour_each_and_those_off_screen_are_culled() -> Result {
    on_each_backend(|studio| {
        for count in [3, 3000] {
            let (mut scene, card) = (stage(), card());
            add(&mut scene, card.clone(), at(-1.0, 0.0, 0.0), RED);
            add(&mut scene, card.clone(), scaled(at(0.0, 0.0, 0.0), [-1.0, 1.0, 1.0]), GREEN);
            let crowd = add(&mut scene, card, at(1.0, 0.0, 0.0), Colour::WHITE);
            let members = [at(0.0, 0.0, 0.0), at(9.0, 0.0, 0.0), at(0.0, 0.0, 60.0)]
                .into_iter()
                .cycle()
                .take(count);
            scene.crowd(crowd)?.extend(members.map(|place| Member::new(place, BLUE)));
            let photo = studio.shoot(scene)?;
            assert_eq!(
                [-1.0, 0.0, 1.0].map(|x| photo.at([x, 0.0, 0.0])),
                [[255, 0, 0], [0, 255, 0], [0, 0, 255]]
            );
            let (stats, seen) = (studio.screen.stats(), 2 + count as u64 / 3);
            // The other call is the backdrop's.
            assert_eq!((stats.draw_calls, stats.triangles), (2, 2 * seen));
            assert_eq!((stats.instances, stats.culled), (seen, 2 * count as u64 / 3));
        }
        Ok(())
    })
}

#[test]
fn faces_point_outward_under_any_number_of_mirrored_ancestors() -> Result {
    on_each_backend(|studio| {
        let (mut scene, square) = (stage(), square(|_| {}));
        scene.add(DirectionalLight::default().shadows(false), Transform::IDENTITY)?;
        for (mirrors, x) in [-1.2, 0.0, 1.2].into_iter().enumerate() {
            for (y, turn) in [(1.0, 0.0), (-1.0, std::f32::consts::PI)] {
                let mut parent = scene.add((), at(x, y, 0.0))?;
                for _ in 0..mirrors {
                    let mirror = scene.add((), scaled(Transform::IDENTITY, [-1.0, 1.0, 1.0]))?;
                    scene.set_parent(mirror, std::mem::replace(&mut parent, mirror))?;
                }
                let node = scene.add(
                    square.clone(),
                    Transform { rotation: Quat::from_rotation_y(turn), ..Transform::IDENTITY },
                )?;
                scene.set_parent(node, parent)?;
            }
        }
        let photo = studio.shoot(scene)?;
        for x in [-1.2, 0.0, 1.2] {
            assert!(photo.at([x, 1.0, 0.0])[0] > 220, "the front at {x} is not lit");
            assert_eq!(photo.at([x, -1.0, 0.0]), [0; 3], "the back at {x} is seen");
        }
        Ok(())
    })
}

#[test]
fn depth_holds_from_a_boot_to_a_planet_far_from_the_origin() -> Result {
    on_each_backend(|studio| {
        let (mut scene, far_out) = (stage(), DVec3::splat(1e11));
        let camera = scene.add(Perspective::default().near(0.05), Transform::at(far_out))?;
        scene.set_active_camera(camera)?;
        let mut places = Vec::new();
        for (x, distance) in [(-0.25, 0.5), (0.0, 1e4), (0.25, 4e8)] {
            let place = |depth: f64| far_out + DVec3::new(x, 0.0, -1.0) * distance * depth;
            // What is behind, by a ten-thousandth, is drawn both before it and after it.
            for (depth, colour) in [(1.0001, RED), (1.0, GREEN), (1.0001, RED)] {
                add(
                    &mut scene,
                    card(),
                    scaled(Transform::at(place(depth)), [distance as f32 / 5.0; 3]),
                    colour,
                );
            }
            places.push(place(1.0));
        }
        let photo = studio.shoot(scene)?;
        places.into_iter().for_each(|place| assert_eq!(photo.at(place), [0, 255, 0], "at {place}"));
        Ok(())
    })
}

#[test]
fn a_scene_looks_the_same_ten_thousand_kilometres_out() -> Result {
    on_each_backend(|studio| {
        let shoot = |origin: DVec3| {
            let mut scene = stage();
            let camera = scene
                .add(Perspective::default(), Transform::at(origin + DVec3::new(0.5, 0.25, 2.0)))?;
            scene.set_active_camera(camera)?;
            scene.add(Sphere::default(), Transform::at(origin + 0.125))?;
            scene.add(PointLight::default(), Transform::at(origin + 1.0))?;
            studio.shoot(scene)
        };
        let (far, near) = (shoot(DVec3::splat(1e7))?, shoot(DVec3::ZERO)?);
        assert!(near.shot == far.shot && near.at([0.4; 3]) != [0; 3]);
        Ok(())
    })
}

#[test]
fn a_line_lasts_one_frame_and_is_hidden_by_what_is_before_it() -> Result {
    on_each_backend(|studio| {
        let mut scene = stage();
        add(&mut scene, card(), at(1.0, 0.0, 1.0), BLUE);
        // Through the middle of a row of pixels.
        let y = 2.0 / 96.0;
        studio.engine.draw_line(DVec3::new(-2.0, y, 0.0), DVec3::new(2.0, y, 0.0), RED);
        let photo = studio.shoot(scene)?;
        assert_eq!([-1.0, 1.0].map(|x| photo.hue([x, y, 0.0])), ["r", "b"]);
        assert_eq!(studio.again()?.hue([-1.0, y, 0.0]), "");
        Ok(())
    })
}

#[test]
fn a_pass_of_the_game_is_behind_what_is_opaque_and_under_what_is_blended() -> Result {
    const SHADER: &str = "
        @vertex fn corner(@builtin(vertex_index) nth: u32) -> @builtin(position) vec4f {
            return vec4f(vec2f(f32(nth & 1u), f32(nth >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
        }
        @fragment fn green() -> @location(0) vec4f { return vec4f(0.0, 1.0, 0.0, 1.0); }";
    on_each_backend(|studio| {
        studio.screen.add_pass(|context: &mut PassContext<'_>| {
            let source = wgpu::ShaderSource::Wgsl(SHADER.into());
            let module = &context
                .device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
            let targets = &[Some(context.colour_format().into())];
            let pipeline = context.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: None,
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    targets,
                }),
                primitive: Default::default(),
                depth_stencil: Some(context.depth_test(false)),
                multisample: context.multisample(),
                multiview_mask: None,
                cache: None,
            });
            let mut pass = context.begin();
            pass.set_pipeline(&pipeline);
            pass.draw(0..3, 0..1);
        })?;
        let mut scene = stage();
        add(&mut scene, card(), at(-1.0, 0.0, 0.0), RED);
        add(&mut scene, card(), at(1.0, 0.0, 0.0), RED.with_alpha(128));
        let photo = studio.shoot(scene)?;
        assert_eq!([-1.0, 0.0, 1.0].map(|x| photo.hue([x, 0.0, 0.0])), ["r", "g", "rg"]);
        Ok(())
    })
}

#[test]
fn a_camera_that_follows_moves_alike_at_any_frame_rate_and_stays_out_of_walls() -> Result {
    let place_after = |frames: u32, wall: f64| -> Result<DVec3> {
        let (mut scene, mut follow) = (Scene::new(&Assets::embedded(&[])), Follow::new(5.0));
        scene.add(Cuboid { size: Vec3::new(9.0, 9.0, 1.0) }, at(0.0, 0.0, wall))?;
        follow.apply(&mut scene, DVec3::ZERO, Quat::IDENTITY, 0.0, |_| true)?;
        (0..frames).try_for_each(|_| {
            follow.apply(&mut scene, DVec3::X, Quat::IDENTITY, 0.05 / f64::from(frames), |_| true)
        })?;
        Ok(scene.node(scene.active_camera().unwrap())?.matrix().translation)
    };
    for frames in [1, 7] {
        assert!(place_after(frames, 50.0)?.abs_diff_eq(DVec3::new(0.632, 0.0, 5.0), 1e-3));
    }
    assert!(place_after(1, 2.5)?.z < 2.0);
    Ok(())
}
