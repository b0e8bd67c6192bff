//! Collects what the validation layer says.

use std::ffi::c_void;
use std::sync::{Arc, Mutex};

use ash::vk;

use super::lock;

/// One mistake repeats every frame, so only the first few are kept.
const MAX_MESSAGES: usize = 32;

/// The validation layer's warnings and errors. It stays empty when the layer is off.
#[derive(Clone, Debug, Default)]
pub struct ValidationLog(Arc<Mutex<Vec<String>>>);

impl ValidationLog {
    /// The first messages so far.
    pub fn messages(&self) -> Vec<String> {
        lock(&self.0).clone()
    }

    /// Describes a messenger that writes here. The log must outlive it.
    pub(super) fn messenger_info(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(receive))
            .user_data(Arc::as_ptr(&self.0).cast_mut().cast())
    }
}

unsafe extern "system" fn receive(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and `log` is the pointer that `messenger_info` gave it.
    let (message, log) = unsafe { ((*data).message_as_c_str(), &*log.cast::<Mutex<Vec<String>>>()) };
    let mut log = lock(log);
    if log.len() < MAX_MESSAGES {
        let message = message.unwrap_or_default().to_string_lossy();
        tracing::error!("Vulkan Validation Error: {message}");
        log.push(message.into_owned());
    }
    vk::FALSE
}
