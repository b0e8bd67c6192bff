//! With `ECHOFORM_CENSUS=FILE`, appends to that file how long each pipeline's shaders are and how much each one drew.
//! `tests/adreno-frame` multiplies the two. Every frame then waits for the GPU.

use std::fs::File;
use std::io::Write;
use std::sync::Mutex;

use ash::{khr, vk};

use super::commands::Commands;
use super::owned::Owned;
use super::{Gpu, lock};
use crate::{Error, Result};

pub(crate) const VARIABLE: &str = "ECHOFORM_CENSUS";
/// A query in a multiview pass takes a slot for each view.
const SLOTS_EACH: u32 = 2;
const MAX_RUNS: u32 = 1024;

pub(crate) struct Census {
    file: File,
    samples: Owned<vk::QueryPool>,
    invocations: Owned<vk::QueryPool>,
    runs: Mutex<Runs>,
}

/// The pipelines that this frame has bound, in order.
#[derive(Default)]
struct Runs {
    names: Vec<String>,
    is_open: bool,
}

impl Census {
    pub fn if_asked_for(gpu: &Gpu) -> Result<Option<Census>> {
        let Some(path) = std::env::var_os(VARIABLE) else { return Ok(None) };
        let file = File::options().create(true).append(true).open(&path);
        let pool = vk::QueryPoolCreateInfo::default().query_count(MAX_RUNS * SLOTS_EACH);
        let counted = vk::QueryPipelineStatisticFlags::VERTEX_SHADER_INVOCATIONS
            | vk::QueryPipelineStatisticFlags::COMPUTE_SHADER_INVOCATIONS;
        Ok(Some(Census {
            file: file.map_err(|error| Error::Unsupported(format!("{VARIABLE}: {}: {error}", path.display())))?,
            samples: gpu.create(&pool.query_type(vk::QueryType::OCCLUSION))?,
            invocations: gpu
                .create(&pool.query_type(vk::QueryType::PIPELINE_STATISTICS).pipeline_statistics(counted))?,
            runs: Mutex::default(),
        }))
    }

    /// Notes the length of each of a pipeline's shaders, if the driver tells it.
    pub fn shaders(&self, name: &str, pipeline: vk::Pipeline) -> Result<()> {
        let gpu = self.samples.gpu();
        if !gpu.abilities().describes_shaders {
            return Ok(());
        }
        let driver = khr::pipeline_executable_properties::Device::new(gpu.instance(), gpu.device());
        // SAFETY: the extension is on, the pipeline was made to keep its statistics, and an instruction count is a u64.
        unsafe {
            let shaders = driver.get_pipeline_executable_properties(&vk::PipelineInfoKHR::default().pipeline(pipeline));
            for (index, shader) in (0..).zip(shaders?) {
                let which = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline).executable_index(index);
                let stage = shader.name_as_c_str().unwrap_or_default().to_string_lossy();
                for figure in driver.get_pipeline_executable_statistics(&which)? {
                    if figure.name_as_c_str() == Ok(c"Instruction Count") {
                        self.write(&format!("shader\t{name}\t{stage}\t{}\n", figure.value.u64))?;
                    }
                }
            }
        }
        Ok(())
    }

    pub fn begin_frame(&self, commands: Commands<'_>) {
        for pool in [&self.samples, &self.invocations] {
            // SAFETY: the last frame has finished, and no pass has begun.
            unsafe { commands.device.cmd_reset_query_pool(commands.raw, pool.raw, 0, MAX_RUNS * SLOTS_EACH) }
        }
    }

    /// Counts what is drawn from here on under `name`. With none it stops, as it must before a pass begins or ends.
    pub fn count_as(&self, commands: Commands<'_>, name: Option<String>) {
        let (mut runs, Commands { device, raw }) = (lock(&self.runs), commands);
        let next = runs.names.len() as u32 * SLOTS_EACH;
        // SAFETY: the queries were reset, are each begun once, and end in the pass that they began in.
        unsafe {
            if std::mem::take(&mut runs.is_open) {
                device.cmd_end_query(raw, self.samples.raw, next - SLOTS_EACH);
                device.cmd_end_query(raw, self.invocations.raw, next - SLOTS_EACH);
            }
            if let Some(name) = name.filter(|_| next < MAX_RUNS * SLOTS_EACH) {
                device.cmd_begin_query(raw, self.samples.raw, next, vk::QueryControlFlags::PRECISE);
                device.cmd_begin_query(raw, self.invocations.raw, next, vk::QueryControlFlags::empty());
                runs.names.push(name);
                runs.is_open = true;
            }
        }
    }

    /// Waits for the frame that was just submitted, and notes each run's vertices or threads, and its samples.
    pub fn end_frame(&self) -> Result<()> {
        let gpu = self.samples.gpu();
        gpu.wait_idle()?;
        let read = |pool: &Owned<vk::QueryPool>, slot: u32| {
            let mut counts = [[0u64; 2]];
            // SAFETY: the slot is in the pool, and neither pool has more than two counts to a slot.
            let result = unsafe {
                gpu.device().get_query_pool_results(pool.raw, slot, &mut counts, vk::QueryResultFlags::TYPE_64)
            };
            // A pass of one view leaves the second slot unused.
            result.map_or(0, |()| counts[0][0] + counts[0][1])
        };
        let mut text = String::from("frame\n");
        for (run, name) in (0..).zip(lock(&self.runs).names.drain(..)) {
            let sum = |pool| (0..SLOTS_EACH).map(|view| read(pool, run * SLOTS_EACH + view)).sum::<u64>();
            text += &format!("work\t{name}\t{}\t{}\n", sum(&self.invocations), sum(&self.samples));
        }
        self.write(&text)
    }

    fn write(&self, text: &str) -> Result<()> {
        (&self.file).write_all(text.as_bytes()).map_err(|error| Error::Unsupported(format!("{VARIABLE}: {error}")))
    }
}
