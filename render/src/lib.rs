//! Echoform's multiview Vulkan renderer.
