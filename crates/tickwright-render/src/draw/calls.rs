//! From batches to draw calls: one for each part of a mesh, in each stage that it is in. A blended
//! part has one for each run of its instances.

use std::ops::Range;

use tickwright_scene::preparation::{Batch, Preparation};
use tickwright_scene::{Alpha, Geometry, MeshPart, Topology};

use super::DrawStats;
use super::cache::Cache;
use super::materials::{Materials, textures};
use super::pipelines::{Job, Pipelines, Stage, Variant};
use super::storage::{Table, bind};
use super::vertices::Vertices;
use crate::gpu::Gpu;

pub struct Calls {
    geometries: Cache<Geometry, Option<Vertices>>,
    materials: Materials,
    no_morphs: wgpu::BindGroup,
    list: Vec<Call>,
}

struct Call {
    variant: Variant,
    pipeline: wgpu::RenderPipeline,
    material: wgpu::BindGroup,
    vertices: Vertices,
    instances: Range<u32>,
}

impl Calls {
    pub fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        let empty = Table::new(gpu, 1).expect("one row fits");
        let no_morphs =
            bind(gpu, &pipelines.morph_layout, [wgpu::BindingResource::TextureView(&empty.0)]);
        Self {
            geometries: Cache::default(),
            materials: Materials::new(gpu),
            no_morphs,
            list: Vec::new(),
        }
    }

    /// Lists a frame's, and uploads whatever those are the first to need.
    pub fn list(&mut self, gpu: &Gpu, pipelines: &mut Pipelines, preparation: &Preparation) {
        self.list.clear();
        self.geometries.sweep();
        self.materials.sweep();
        for batch in preparation.batches() {
            for part in batch.mesh.parts().iter().filter(|part| !batch.is_blended(part)) {
                self.add(gpu, pipelines, (batch, part), Stage::Opaque, batch.seen.clone());
                let is_solid = part.geometry().topology == Topology::Triangles;
                if is_solid && preparation.shadows().is_some() {
                    self.add(gpu, pipelines, (batch, part), Stage::Shadow, batch.casting.clone());
                }
            }
        }
        for run in preparation.blended_runs() {
            let batch = &preparation.batches()[run.batch];
            for part in batch.mesh.parts().iter().filter(|part| batch.is_blended(part)) {
                self.add(gpu, pipelines, (batch, part), Stage::Blended, run.instances.clone());
            }
        }
    }

    fn add(
        &mut self,
        gpu: &Gpu,
        pipelines: &mut Pipelines,
        (batch, part): (&Batch, &MeshPart),
        stage: Stage,
        instances: Range<u32>,
    ) {
        let (material, is_shadow) = (part.material(), stage == Stage::Shadow);
        if instances.is_empty() {
            return;
        }
        let upload = |geometry: &Geometry| Vertices::new(gpu, &pipelines.morph_layout, geometry);
        let Some(vertices) = self.geometries.get(part.geometry(), upload).clone() else { return };
        // Either side of a surface stops light, and a line has no sides.
        let has_back =
            material.double_sided || is_shadow || part.geometry().topology != Topology::Triangles;
        let cuts = matches!(material.alpha, Alpha::Mask(_)) || (batch.has_mirrored && !has_back);
        let variant = Variant {
            stage,
            topology: part.geometry().topology,
            is_textured: textures(material).iter().any(|(own, _)| own.is_some())
                && (cuts || !is_shadow),
            is_bent: batch.can_bend,
            culls: !has_back && !batch.has_mirrored,
            cuts,
        };
        self.list.push(Call {
            variant,
            pipeline: pipelines.get(gpu, Job::Mesh(variant)),
            material: self.materials.group(gpu, &pipelines.material_layout, material).clone(),
            vertices,
            instances,
        });
    }

    /// Makes those of one stage.
    pub fn make(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        stage: Stage,
        instances: Option<&wgpu::Buffer>,
        stats: &mut DrawStats,
    ) {
        let Some(instances) = instances else { return };
        pass.set_vertex_buffer(1, instances.slice(..));
        for call in self.list.iter().filter(|call| call.variant.stage == stage) {
            let Vertices { vertices, indices, count, morphs } = &call.vertices;
            pass.set_pipeline(&call.pipeline);
            pass.set_bind_group(1, &call.material, &[]);
            pass.set_bind_group(2, morphs.as_ref().unwrap_or(&self.no_morphs), &[]);
            pass.set_vertex_buffer(0, vertices.slice(..));
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..*count, 0, call.instances.clone());
            stats.draw_calls += 1;
            if call.variant.topology == Topology::Triangles {
                stats.triangles += u64::from(count / 3) * call.instances.len() as u64;
            }
        }
    }
}
