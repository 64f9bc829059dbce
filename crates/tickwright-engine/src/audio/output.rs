//! Where mixed samples go.

#[cfg(feature = "speakers")]
use kira::backend::cpal::CpalBackend;
use kira::backend::{Backend, Renderer};
use tickwright_core::{Error, Result};

pub enum Output {
    #[cfg(feature = "speakers")]
    Speakers(CpalBackend),
    /// Nothing is mixed until it is asked for.
    Memory(Option<Box<Renderer>>),
}

impl Backend for Output {
    /// The samples in a second of memory, or `None` for the speakers.
    type Settings = Option<u32>;
    type Error = Error;

    #[cfg_attr(
        not(feature = "speakers"),
        expect(unused_variables, reason = "only they have a buffer")
    )]
    fn setup(sample_rate: Option<u32>, buffer_size: usize) -> Result<(Self, u32)> {
        match sample_rate {
            Some(rate) => Ok((Self::Memory(None), rate)),
            #[cfg(feature = "speakers")]
            None => match CpalBackend::setup(Default::default(), buffer_size) {
                Ok((backend, rate)) => Ok((Self::Speakers(backend), rate)),
                Err(cause) => Err(cause.to_string().into()),
            },
            #[cfg(not(feature = "speakers"))]
            None => Err("this build lacks the feature `speakers`".into()),
        }
    }

    fn start(&mut self, renderer: Renderer) -> Result {
        match self {
            #[cfg(feature = "speakers")]
            Self::Speakers(backend) => {
                backend.start(renderer).map_err(|cause| cause.to_string())?;
            }
            Self::Memory(own) => *own = Some(Box::new(renderer)),
        }
        Ok(())
    }
}

impl Output {
    /// Mixes the next samples, left and right in turn, unless the speakers take them.
    pub fn render(&mut self, samples: &mut [f32]) {
        if let Self::Memory(Some(renderer)) = self {
            renderer.on_start_processing();
            renderer.process(samples, 2);
        }
    }
}
