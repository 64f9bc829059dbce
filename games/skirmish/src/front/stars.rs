//! The stars far below the field: a render pass of the game's own.

use tickwright::prelude::*;
use tickwright::render::{Pass, PassContext, wgpu};

const COUNT: u32 = 2500;

#[derive(Default)]
pub struct Stars(Option<Made>);

struct Made {
    pipeline: wgpu::RenderPipeline,
    camera: wgpu::Buffer,
    group: wgpu::BindGroup,
}

impl Pass for Stars {
    fn draw(&mut self, context: &mut PassContext<'_>) {
        let Made { pipeline, camera, group } = self.0.get_or_insert_with(|| make(context));
        let rest =
            [context.eye.as_vec3().extend(0.0), context.size().as_vec2().extend(0.0).extend(0.0)];
        let numbers = context
            .to_clip
            .to_cols_array()
            .into_iter()
            .chain(rest.into_iter().flat_map(|own| own.to_array()));
        let bytes: Vec<_> =
            numbers.flat_map(|number| math::to_bits(number).to_le_bytes()).collect();
        context.queue.write_buffer(camera, 0, &bytes);
        let mut pass = context.begin();
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*group, &[]);
        pass.draw(0..3 * COUNT, 0..1);
    }
}

fn make(context: &PassContext<'_>) -> Made {
    let device = context.device;
    let module = &device.create_shader_module(wgpu::include_wgsl!("stars.wgsl"));
    let target = wgpu::ColorTargetState {
        blend: Some(wgpu::BlendState::ALPHA_BLENDING),
        ..context.colour_format().into()
    };
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("stars"),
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
            targets: &[Some(target)],
        }),
        primitive: Default::default(),
        depth_stencil: Some(context.depth_test(false)),
        multisample: context.multisample(),
        multiview_mask: None,
        cache: None,
    });
    let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
    let camera = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 96,
        usage,
        mapped_at_creation: false,
    });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: camera.as_entire_binding() }],
    });
    Made { pipeline, camera, group }
}
