//! What can go wrong while drawing.

use ash::vk;

/// The result of anything that touches the GPU.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the GPU cannot draw. Each message gives the cause and, where there is one, the fix.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no loader, or no driver behind it.
    #[error("Vulkan is not available ({0}): install your GPU's driver, or on Linux libvulkan1 and mesa-vulkan-drivers")]
    NoVulkan(String),
    /// The GPU, the window or the request is outside what can be drawn.
    #[error("{0}")]
    Unsupported(String),
    /// The driver reset or the GPU went away. Everything made from this [`Gpu`](crate::Gpu) can only be dropped.
    #[error("the Vulkan device was lost: the GPU's driver reset or stopped")]
    DeviceLost,
    /// The window or its display went away.
    #[error("the window's Vulkan surface was lost")]
    SurfaceLost,
    /// There is no room for a buffer or an image.
    #[error("the GPU is out of memory: choose a lower quality preset or a lighter model")]
    OutOfMemory,
    /// Any other failure of a Vulkan call.
    #[error("Vulkan failed: {0}")]
    Vulkan(String),
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Error {
        match result {
            vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost,
            vk::Result::ERROR_SURFACE_LOST_KHR => Error::SurfaceLost,
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => Error::OutOfMemory,
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => Error::NoVulkan("no driver for Vulkan 1.1".into()),
            other => Error::Vulkan(format!("{other:?}")),
        }
    }
}

impl From<gpu_allocator::AllocationError> for Error {
    fn from(error: gpu_allocator::AllocationError) -> Error {
        match error {
            gpu_allocator::AllocationError::OutOfMemory => Error::OutOfMemory,
            other => Error::Vulkan(other.to_string()),
        }
    }
}
