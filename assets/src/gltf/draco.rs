//! `KHR_draco_mesh_compression`.

use std::collections::HashMap;

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};

use super::accessor::Data;
use super::schema;
use crate::{Error, Result, limits};

/// Roughly what the decoder holds for each triangle while it works.
const WORKING_BYTES: usize = 64;

/// Makes a compressed primitive's accessors hold its vertices, and gives the corners of its triangles.
pub fn unpack(primitive: &schema::Primitive, data: &Data) -> Result<Option<Vec<u32>>> {
    data.substitute(HashMap::new());
    let Some(packed) = &primitive.extensions.draco else { return Ok(None) };
    let stream = data.view(packed.buffer_view)?;
    let spare_bytes = data.spare_bytes();
    let most = DecodeLimits::default()
        .with_max_faces((spare_bytes / WORKING_BYTES).min(limits::TRIANGLES) as u64)
        .with_max_points(spare_bytes as u64 / 12)
        .with_max_decoded_bytes(spare_bytes as u64);
    let mut mesh = Mesh::new();
    (MeshDecoder::new().decode(&mut DecoderBuffer::new(stream).with_limits(most), &mut mesh))
        .map_err(|error| Error::new(format!("its Draco data cannot be read: {error}")))?;
    data.spend(mesh.num_faces(), 12)?;

    let mut accessors = HashMap::new();
    for name in packed.attributes.names() {
        let (Some(id), Some(accessor)) = (packed.attributes.get(name), primitive.attributes.get(name)) else {
            continue;
        };
        let attribute = u32::try_from(id).ok().and_then(|id| mesh.attribute_by_unique_id(id));
        let width = data.width(accessor)?;
        let attribute = (attribute.filter(|attribute| usize::from(attribute.num_components()) == width))
            .ok_or_else(|| Error::new(format!("its Draco data has no attribute {id} of {width} numbers")).at(name))?;
        data.spend(mesh.num_points(), 4 * width)?;
        accessors.insert(accessor, attribute.read_f32s(mesh.num_points(), width));
    }
    data.substitute(accessors);
    Ok(Some(mesh.faces().iter().flatten().map(|corner| corner.0).collect()))
}
