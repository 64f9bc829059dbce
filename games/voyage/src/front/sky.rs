//! The sun, the air, and the stars. The near ones are the galaxy's own, and can be flown to.

use std::cell::RefCell;
use std::rc::Rc;

use tickwright::math::{Mat4, Vec4};
use tickwright::prelude::*;
use tickwright::render::wgpu::util::DeviceExt;
use tickwright::render::{Pass, PassContext, Screen, wgpu};
use tickwright::scene::{Air, Colour, DirectionalLight, HemisphericLight, Light, NodeId, Scene};
use tickwright::space::{Body, Galaxy, LIGHT_YEAR, Position};

use super::palette;
use super::stage::Stage;

/// Stars within this distance are real. The rest are painted on, and mostly along the galaxy's disc.
const REACH: f64 = 35.0 * LIGHT_YEAR;
const PAINTED: u32 = 9000;
/// Air is drawn thinner than it is, so that the land shows from orbit.
const CLARITY: f32 = 0.4;

pub struct Sky {
    shared: Rc<RefCell<Stars>>,
    /// The sun, and the light that comes from all around.
    lights: Option<[NodeId; 2]>,
    /// The stars that are near, and the galaxy and the place that they were found for.
    near: Vec<(Position, f64, Vec3)>,
    found_for: Option<(u64, Position)>,
}

/// What the pass draws.
#[derive(Default)]
struct Stars {
    /// From the galaxy's own axes to the scene's.
    rotation: Quat,
    /// How much of them the daylight leaves.
    visibility: f32,
    /// For each: its direction and its angular radius; and its light, and 1 if it shows by day.
    real: Vec<[Vec4; 2]>,
}

impl Sky {
    pub fn new(screen: &Screen) -> Result<Self> {
        let shared = Rc::<RefCell<Stars>>::default();
        screen.add_pass(StarPass { stars: shared.clone(), pipeline: None })?;
        Ok(Self { shared, lights: None, near: Vec::new(), found_for: None })
    }

    pub fn furnish(&mut self, scene: &mut Scene) -> Result {
        scene.set_backdrop(Colour::rgb(0, 0, 0));
        let sun = scene.add(
            DirectionalLight::default().intensity(1.7).shadow_reach(160.0),
            Transform::IDENTITY,
        )?;
        self.lights = Some([sun, scene.add(HemisphericLight::default(), Transform::IDENTITY)?]);
        Ok(())
    }

    pub fn update(&mut self, scene: &mut Scene, stage: &Stage<'_>, eye: DVec3) -> Result {
        let (here, [sun, ambient]) =
            (stage.position_of(eye)?, self.lights.ok_or("the scene has no lights")?);
        self.find_stars(stage.chart.galaxy(), here)?;
        let towards = |star: Position| stage.sky_rotation() * (star - here);
        let nearest = self
            .near
            .iter()
            .map(|(star, ..)| towards(*star))
            .min_by(|a, b| math::total_cmp(a.length(), b.length()));
        let to_sun = nearest.unwrap_or(DVec3::X).normalize_or(DVec3::X);
        let face = |from: Vec3, to: DVec3| Transform {
            rotation: Quat::from_rotation_arc(from, to.as_vec3()),
            ..Transform::IDENTITY
        };
        scene.set_transform(sun, face(Vec3::Z, to_sun))?;

        let (up, planet) = (
            eye.normalize_or(DVec3::Z),
            stage.body.as_deref().filter(|body| body.address().parent().is_some()),
        );
        let thickness = planet.map_or(0.0, |body| {
            math::min(body.air_density(eye.length() - body.radius()) * 30.0, 1.0)
        });
        let daylight = (thickness * (up.dot(to_sun) * 5.0 + 0.7).clamp(0.0, 1.0)) as f32;
        let (sky, ground) = (Colour::rgb(200, 220, 255), Colour::rgb(170, 170, 165));
        let light =
            HemisphericLight::default().sky(sky).ground(ground).intensity(0.06 + 0.4 * daylight);
        scene.set_light(ambient, Light::Hemispheric(light))?;
        scene.set_transform(ambient, face(Vec3::Y, up))?;
        scene.set_air(planet.map(air_of))?;

        let stars = &mut *self.shared.borrow_mut();
        stars.rotation = stage.sky_rotation().as_quat()
            * Quat::from_rotation_arc(Vec3::Z, Galaxy::POLE.normalize().as_vec3());
        stars.visibility = 1.0 - daylight;
        stars.real = Vec::from_iter(self.near.iter().map(|(star, radius, tint)| {
            let (offset, size) = (towards(*star), radius / towards(*star).length());
            // The eye goes by the logarithm.
            let brightness = ((math::log10(size) + 9.3) * 0.7).clamp(0.1, 3.0) as f32;
            [
                offset.normalize().as_vec3().extend(size as f32),
                (tint * brightness).extend(f32::from(size > 1e-6)),
            ]
        }));
        Ok(())
    }

    fn find_stars(&mut self, galaxy: &Galaxy, here: Position) -> Result {
        if self.found_for.is_none_or(|(seed, place)| {
            seed != galaxy.seed() || place.distance(here) > 3.0 * LIGHT_YEAR
        }) {
            let describe = |(star, position)| {
                galaxy.body(star).map(|own| (position, own.radius(), palette::tint(&own)))
            };
            self.near = galaxy
                .stars_within(here, REACH)?
                .into_iter()
                .map(describe)
                .collect::<Result<_>>()?;
            self.found_for = Some((galaxy.seed(), here));
        }
        Ok(())
    }
}

/// One with none still has a night.
fn air_of(body: &Body) -> Air {
    let (centre, radius) = (DVec3::ZERO, body.radius() as f32);
    match body.facts().atmosphere {
        Some(air) => {
            let scattering =
                Air::EARTH.scattering * CLARITY * math::pow(air.density / 1.225, 0.4) as f32;
            Air::EARTH
                .centre(centre)
                .radius(radius)
                .scale_height(math::min(air.scale_height as f32, radius / 4.0))
                .scattering(scattering)
        }
        None => Air::EARTH
            .centre(centre)
            .radius(radius)
            .scale_height(radius / 200.0)
            .scattering(Vec3::ZERO),
    }
}

struct StarPass {
    stars: Rc<RefCell<Stars>>,
    pipeline: Option<[wgpu::RenderPipeline; 2]>,
}

impl Pass for StarPass {
    fn draw(&mut self, context: &mut PassContext<'_>) {
        let [painted, real] = self
            .pipeline
            .get_or_insert_with(|| ["painted", "real"].map(|entry| pipeline(context, entry)));
        let (stars, device) = (self.stars.borrow(), context.device);
        let buffer = |usage, numbers: &mut dyn Iterator<Item = Vec4>| {
            let contents = &Vec::from_iter(
                numbers
                    .flat_map(|own| own.to_array())
                    .flat_map(|own| math::to_bits(own).to_le_bytes()),
            );
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents,
                usage,
            })
        };
        let instances = buffer(
            wgpu::BufferUsages::VERTEX,
            &mut stars.real.iter().flatten().copied().chain([Vec4::ZERO; 2]),
        );
        let rest = context.size().as_vec2().extend(stars.visibility).extend(0.0);
        let groups = [(&*painted, Mat4::from_quat(stars.rotation)), (&*real, Mat4::IDENTITY)].map(
            |(pipeline, rotation)| {
                let columns = [0, 1, 2, 3].map(|column| (context.to_clip * rotation).col(column));
                let camera =
                    buffer(wgpu::BufferUsages::UNIFORM, &mut columns.into_iter().chain([rest]));
                let entries =
                    &[wgpu::BindGroupEntry { binding: 0, resource: camera.as_entire_binding() }];
                device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label: None,
                    layout: &pipeline.get_bind_group_layout(0),
                    entries,
                })
            },
        );
        let mut pass = context.begin();
        pass.set_pipeline(painted);
        pass.set_bind_group(0, &groups[0], &[]);
        pass.draw(0..3 * PAINTED, 0..1);
        pass.set_pipeline(real);
        pass.set_bind_group(0, &groups[1], &[]);
        pass.set_vertex_buffer(0, instances.slice(..));
        pass.draw(0..3, 0..stars.real.len() as u32);
    }
}

fn pipeline(context: &PassContext<'_>, entry: &str) -> wgpu::RenderPipeline {
    let module = &context.device.create_shader_module(wgpu::include_wgsl!("stars.wgsl"));
    let attributes = &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4];
    let instances = [Some(wgpu::VertexBufferLayout {
        array_stride: 32,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes,
    })];
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    context.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("stars"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            buffers: if entry == "real" { &instances } else { &[] },
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState { blend, ..context.colour_format().into() })],
        }),
        primitive: Default::default(),
        depth_stencil: Some(context.depth_test(false)),
        multisample: context.multisample(),
        multiview_mask: None,
        cache: None,
    })
}
