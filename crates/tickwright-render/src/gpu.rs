//! Finding an adapter, and opening its device.

use std::sync::{Arc, OnceLock};

use tickwright_core::Result;
use wgpu::Backends;
use winit::window::Window;

use crate::error::error;
use crate::{Backend, Graphics};

pub struct Gpu {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub backend: Backend,
    /// The first thing to go wrong, which `wgpu` would otherwise panic for.
    failure: Arc<OnceLock<String>>,
}

type Opened = (Gpu, Option<wgpu::Surface<'static>>);

impl Gpu {
    /// A device, and a surface if there is a window.
    pub async fn open(graphics: &Graphics, window: Option<&Arc<Window>>) -> Result<Opened> {
        graphics.validate()?;
        let is_possible = |backend: &Backend| {
            let is_for_browsers = matches!(backend, Backend::WebGpu | Backend::WebGl2);
            is_for_browsers == cfg!(target_family = "wasm")
                && wgpu::Instance::enabled_backend_features().intersects(backends(*backend))
        };
        if graphics.backend != Backend::Auto {
            let opened = match is_possible(&graphics.backend) {
                true => Self::attempt(graphics.backend, graphics, window).await,
                false => Err("this platform does not have it".into()),
            };
            let backend = graphics.backend;
            return opened.map_err(|cause| {
                error!(Missing, "the back end `{backend}` cannot start: {cause}")
            });
        }
        let mut causes = String::new();
        for backend in Backend::ALL[1..].iter().copied().filter(is_possible) {
            match Self::attempt(backend, graphics, window).await {
                Ok(opened) => return Ok(opened),
                Err(cause) => {
                    match cause == ABSENT {
                        true => tracing::debug!("{backend} is not used: {cause}"),
                        false => tracing::warn!("{backend} is not used: {cause}"),
                    }
                    causes += &format!("\n  {backend}: {cause}");
                }
            }
        }
        Err(error!(
            Missing,
            "there is nothing to draw with; is a graphics driver installed?{causes}"
        ))
    }

    #[cfg(not(target_family = "wasm"))]
    async fn attempt(
        backend: Backend,
        graphics: &Graphics,
        window: Option<&Arc<Window>>,
    ) -> Result<Opened, String> {
        Self::start(backend, graphics, window).await
    }

    /// Some browsers have WebGPU and never answer. Nothing that comes after a wait is looked at.
    #[cfg(target_family = "wasm")]
    async fn attempt(
        backend: Backend,
        graphics: &Graphics,
        window: Option<&Arc<Window>>,
    ) -> Result<Opened, String> {
        use crate::window::page::{has_webgpu, within};
        const START_SECONDS: f64 = 20.0;
        let wait = graphics.probe_seconds;
        if backend == Backend::WebGpu {
            let answer = within(wait, has_webgpu()).await;
            if !answer
                .ok_or(format!("the browser did not say within {wait} s whether it has it"))?
            {
                return Err(ABSENT.into());
            }
        }
        let started = within(START_SECONDS, Self::start(backend, graphics, window)).await;
        started.unwrap_or(Err(format!("it did not start within {START_SECONDS} s")))
    }

    async fn start(
        backend: Backend,
        graphics: &Graphics,
        window: Option<&Arc<Window>>,
    ) -> Result<Opened, String> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: backends(backend),
            display: window.map(|window| Box::new(window.clone()) as _),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let claim = || {
            let surface = window.map(|window| instance.create_surface(window.clone())).transpose();
            surface.map_err(|cause| format!("it cannot draw in the window ({cause})"))
        };
        // A canvas that WebGPU has claimed is of no use to WebGL2, so it claims that last.
        let is_late = backend == Backend::WebGpu;
        let surface = if is_late { None } else { claim()? };
        let wanted = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: surface.as_ref(),
            ..Default::default()
        };
        let absent = if is_late { "the browser has it, and then gave no adapter" } else { ABSENT };
        let adapter = instance.request_adapter(&wanted).await.map_err(|_| absent)?;
        let all = adapter.features() - wgpu::Features::all_experimental_mask();
        let features = graphics.features.unwrap_or(all);
        if !all.contains(features) {
            return Err(format!("its adapter lacks the features {}", features - all));
        }
        let wanted = wgpu::DeviceDescriptor {
            required_features: features,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) =
            adapter.request_device(&wanted).await.map_err(|cause| cause.to_string())?;
        let surface = if is_late { claim()? } else { surface };

        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |cause: wgpu::Error| {
            _ = on_error.set(format!("drawing failed: {cause}"));
        }));
        device.set_device_lost_callback(move |_, cause| {
            _ = on_loss
                .set(format!("the graphics device was lost; start the game again ({cause})"));
        });
        tracing::info!("drawing through {backend}, on {:?}", adapter.get_info().name);
        Ok((Self { instance, adapter, device, queue, backend, failure }, surface))
    }

    pub fn check(&self) -> Result {
        self.failure.get().map_or(Ok(()), |failure| Err(error!(Io, "{failure}")))
    }
}

const ABSENT: &str = "it has no adapter";

fn backends(backend: Backend) -> Backends {
    match backend {
        Backend::Auto => Backends::all(),
        Backend::Vulkan => Backends::VULKAN,
        Backend::Metal => Backends::METAL,
        Backend::Dx12 => Backends::DX12,
        Backend::Gl | Backend::WebGl2 => Backends::GL,
        Backend::WebGpu => Backends::BROWSER_WEBGPU,
    }
}
