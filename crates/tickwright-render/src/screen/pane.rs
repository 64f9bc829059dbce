//! A window's surface, kept in step with the window.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use tickwright_core::Result;
use tickwright_core::math::UVec2;
use wgpu::CurrentSurfaceTexture as Acquired;
use winit::window::Window;

use crate::error::error;
use crate::gpu::Gpu;

/// How many frames in a row may find the surface lost before it is given up.
const MOST_LOSSES: u32 = 1000;
/// A canvas has no size for its first frame or two, and that is nothing to warn of.
const EMPTY_FRAMES: u32 = 5;

pub struct Pane {
    /// There is none while it is lost.
    surface: Option<wgpu::Surface<'static>>,
    window: Arc<Window>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    largest: u32,
    losses: u32,
    empty_frames: u32,
    /// Whether nothing of the window can be seen, so that a frame is not to be drawn.
    pub is_hidden: bool,
}

impl Pane {
    pub fn new(gpu: &Gpu, window: Arc<Window>, surface: wgpu::Surface<'static>) -> Result<Self> {
        use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm};
        let configuration = surface.get_default_config(&gpu.adapter, 1, 1);
        let mut configuration = configuration
            .ok_or_else(|| error!(Missing, "the adapter cannot draw in this window"))?;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        let plain = formats.into_iter().find(|format| [Bgra8Unorm, Rgba8Unorm].contains(format));
        configuration.format = plain.unwrap_or(configuration.format);
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        Ok(Self {
            surface: Some(surface),
            window,
            configuration,
            is_configured: false,
            largest: gpu.device.limits().max_texture_dimension_2d,
            losses: 0,
            empty_frames: 0,
            is_hidden: false,
        })
    }

    pub fn format(&self) -> wgpu::TextureFormat {
        self.configuration.format
    }

    pub fn size(&self) -> UVec2 {
        let size = self.window.inner_size();
        UVec2::new(size.width, size.height).min(UVec2::splat(self.largest))
    }

    /// The texture to draw this frame into, unless the frame is to be passed over.
    pub fn next_frame(&mut self, gpu: &Gpu) -> Result<Option<wgpu::SurfaceTexture>> {
        let size = self.size();
        self.empty_frames =
            if size.min_element() > 0 { 0 } else { self.empty_frames.saturating_add(1) };
        if self.empty_frames == EMPTY_FRAMES {
            tracing::warn!("the window has no area, so nothing is drawn until it has");
        }
        if self.is_hidden || self.empty_frames > 0 {
            return Ok(None);
        }
        if self.surface.is_none() {
            self.surface = gpu.instance.create_surface(self.window.clone()).ok();
        }
        let Some(surface) = &self.surface else { return self.lose() };
        let own = &mut self.configuration;
        if !self.is_configured || size != UVec2::new(own.width, own.height) {
            (own.width, own.height, self.is_configured) = (size.x, size.y, true);
            // It fails for a surface that has just been lost. Only a browser has no answer at once.
            let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
            surface.configure(&gpu.device, own);
            if let Poll::Ready(Some(cause)) =
                pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop()))
            {
                tracing::debug!("{cause}");
                return self.lose();
            }
        }
        let acquired = surface.get_current_texture();
        self.is_configured = !matches!(acquired, Acquired::Suboptimal(_) | Acquired::Outdated);
        match acquired {
            Acquired::Success(frame) | Acquired::Suboptimal(frame) => {
                self.losses = 0;
                Ok(Some(frame))
            }
            Acquired::Lost => self.lose(),
            Acquired::Timeout | Acquired::Occluded | Acquired::Outdated | Acquired::Validation => {
                Ok(None)
            }
        }
    }

    pub fn present(&self, gpu: &Gpu, frame: wgpu::SurfaceTexture) {
        self.window.pre_present_notify();
        gpu.queue.present(frame);
    }

    fn lose(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        (self.surface, self.is_configured) = (None, false);
        self.losses += 1;
        match self.losses {
            1 => tracing::warn!("the window's surface was lost, and is being made again"),
            MOST_LOSSES => {
                return Err(error!(Io, "the window's surface was lost, and cannot be made again"));
            }
            _ => {}
        }
        Ok(None)
    }
}
