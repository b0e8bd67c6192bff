//! Numbers out of buffers, with every offset checked and every allocation paid for.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;

use glam::Vec3;

use super::container::{Bytes, SideFiles, Unread};
use super::schema::{Accessor, Document, Sparse};
use super::{each, lookup, meshopt};
use crate::{Error, Result, limits};

/// Decoded data may be this many times its file, plus `FREE_BYTES`. Compression and sharing stay well under it,
/// and a small file cannot claim much memory or time.
const EXPANSION: usize = 256;
const FREE_BYTES: usize = 16 << 20;

/// A file's binary data.
pub struct Data<'a> {
    document: &'a Document,
    buffers: Vec<Bytes<'a>>,
    decompressed: Vec<OnceCell<Vec<u8>>>,
    /// The numbers that stand in for accessors while a Draco primitive is read.
    substitutes: RefCell<HashMap<usize, Vec<f32>>>,
    files: &'a SideFiles,
    file_bytes: usize,
    spent_bytes: Cell<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: u32) -> Result<Component> {
        Ok(match code {
            5120 => Component::I8,
            5121 => Component::U8,
            5122 => Component::I16,
            5123 => Component::U16,
            5125 => Component::U32,
            5126 => Component::F32,
            _ => return Err(Error::new(format!("{code} is not a componentType"))),
        })
    }

    fn size(self) -> usize {
        match self {
            Component::I8 | Component::U8 => 1,
            Component::I16 | Component::U16 => 2,
            Component::U32 | Component::F32 => 4,
        }
    }

    fn bits(self, bytes: &[u8]) -> u32 {
        match self.size() {
            1 => bytes[0].into(),
            2 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            _ => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    fn float(self, bits: u32, normalized: bool) -> f32 {
        let (value, one) = match self {
            Component::F32 => return f32::from_bits(bits),
            Component::I8 => (f32::from(bits as i8), 127.0),
            Component::U8 => (bits as f32, 255.0),
            Component::I16 => (f32::from(bits as i16), 32767.0),
            Component::U16 => (bits as f32, 65535.0),
            Component::U32 => (bits as f32, u32::MAX as f32),
        };
        if normalized { (value / one).max(-1.0) } else { value }
    }
}

impl<'a> Data<'a> {
    pub fn load(
        document: &'a Document,
        mut chunk: Option<&'a [u8]>,
        files: &'a SideFiles,
        file_bytes: usize,
    ) -> Result<Self> {
        let buffers = each("buffers", &document.buffers, |buffer| {
            let mut extensions = buffer.extensions.as_object().into_iter().flat_map(|map| map.values());
            match &buffer.uri {
                // Meshopt's fallback holds the same data uncompressed, and is often not shipped.
                _ if extensions.any(|extension| extension["fallback"] == true) => Ok(Bytes::Own(&[])),
                None => Ok(Bytes::Own(chunk.take().unwrap_or_default())),
                Some(uri) => files.read(uri).map_err(|(Unread::Missing(e) | Unread::Refused(e))| e),
            }
        })?;
        Ok(Data {
            document,
            buffers,
            decompressed: vec![OnceCell::new(); document.buffer_views.len()],
            substitutes: RefCell::default(),
            files,
            file_bytes,
            spent_bytes: Cell::new(0),
        })
    }

    /// Accounts for `count` items of `size` bytes that are about to be made.
    pub fn spend(&self, count: usize, size: usize) -> Result<()> {
        self.spent_bytes.set(self.spent_bytes.get().saturating_add(count.saturating_mul(size)));
        let budget_bytes = self.budget_bytes();
        if self.spent_bytes.get() > budget_bytes {
            let limit = budget_bytes >> 20;
            return Err(Error::new(format!("the data decodes to over {limit} MB, the limit for a file of this size")));
        }
        Ok(())
    }

    fn budget_bytes(&self) -> usize {
        let given_bytes = self.file_bytes.saturating_add(self.files.bytes_read() as usize);
        given_bytes.saturating_mul(EXPANSION).saturating_add(FREE_BYTES).min(limits::DECODED_BYTES)
    }

    /// How much may still be spent.
    pub fn spare_bytes(&self) -> usize {
        self.budget_bytes().saturating_sub(self.spent_bytes.get())
    }

    /// From now on these accessors, and no others, hold these numbers. They are as stored: not yet normalised.
    pub fn substitute(&self, accessors: HashMap<usize, Vec<f32>>) {
        self.substitutes.replace(accessors);
    }

    /// The bytes of a buffer view, decompressed.
    pub fn view(&self, index: usize) -> Result<&[u8]> {
        let view = lookup("bufferViews", &self.document.buffer_views, index)?;
        let read = || {
            let Some(packed) = &view.extensions.meshopt else {
                return self.slice(view.buffer, view.byte_offset, view.byte_length);
            };
            if let Some(bytes) = self.decompressed[index].get() {
                return Ok(bytes.as_slice());
            }
            let stream = self.slice(packed.buffer, packed.byte_offset, packed.byte_length)?;
            self.spend(packed.count, packed.byte_stride)?;
            let filter = packed.filter.as_deref().unwrap_or("NONE");
            let bytes = meshopt::decode(stream, packed.count, packed.byte_stride, &packed.mode, filter)?;
            Ok(self.decompressed[index].get_or_init(|| bytes))
        };
        read().map_err(|error| error.at(format!("bufferViews[{index}]")))
    }

    fn slice(&self, buffer: usize, offset: usize, length: usize) -> Result<&[u8]> {
        let bytes = lookup("buffers", &self.buffers, buffer)?;
        bytes.get(offset..offset.saturating_add(length)).ok_or_else(|| {
            Error::new(format!("{length} bytes at {offset} run past the {} of buffers[{buffer}]", bytes.len()))
        })
    }

    /// How many numbers make one element of an accessor.
    pub fn width(&self, index: usize) -> Result<usize> {
        match lookup("accessors", &self.document.accessors, index)?.r#type.as_str() {
            "SCALAR" => Ok(1),
            "VEC2" => Ok(2),
            "VEC3" => Ok(3),
            "VEC4" => Ok(4),
            "MAT4" => Ok(16),
            other => Err(Error::new(format!("the type {other:?} is of no use here")).at(format!("accessors[{index}]"))),
        }
    }

    /// An accessor's elements as finite numbers.
    pub fn floats<const N: usize>(&self, index: usize) -> Result<Vec<[f32; N]>> {
        let values = self.unchecked_floats::<N>(index)?;
        match values.iter().position(|value| !value.iter().all(|number| number.abs() <= limits::MAGNITUDE)) {
            None => Ok(values),
            Some(at) => {
                let cause = format!("element {at} is {:?}, which is not a usable number", values[at]);
                Err(Error::new(cause).at(format!("accessors[{index}]")))
            }
        }
    }

    /// An accessor's elements, NaN included.
    pub fn unchecked_floats<const N: usize>(&self, index: usize) -> Result<Vec<[f32; N]>> {
        let (accessor, component, bits) = self.bits::<N>(index)?;
        Ok(bits.into_iter().map(|element| element.map(|bits| component.float(bits, accessor.normalized))).collect())
    }

    /// An accessor's elements as indices. Some writers store joints as floats.
    pub fn integers<const N: usize>(&self, index: usize) -> Result<Vec<[u32; N]>> {
        let (_, component, mut bits) = self.bits::<N>(index)?;
        if component == Component::F32 {
            bits.as_flattened_mut().iter_mut().for_each(|bits| *bits = f32::from_bits(*bits) as u32);
        }
        Ok(bits)
    }

    /// The elements of a morph target's accessor that are not zero, each with its index. What is not a number is zero.
    pub fn offsets(&self, index: usize) -> Result<Vec<(u32, Vec3)>> {
        let accessor = lookup("accessors", &self.document.accessors, index)?;
        let component = Component::from_code(accessor.component_type)?;
        let elements = match (&accessor.sparse, accessor.buffer_view) {
            (Some(sparse), None | Some(..0)) => self.sparse(sparse, accessor, component),
            (None, None | Some(..0)) => Ok(Vec::new()),
            _ => Ok((0..).zip(self.bits::<3>(index)?.2).collect()),
        };
        let offset = |(at, bits): (u32, [u32; 3])| {
            let offset = Vec3::from(bits.map(|bits| component.float(bits, accessor.normalized)));
            (offset != Vec3::ZERO && offset.abs().cmple(Vec3::splat(limits::MAGNITUDE)).all()).then_some((at, offset))
        };
        let elements = elements.map_err(|error| error.at(format!("accessors[{index}]")))?;
        Ok(elements.into_iter().filter_map(offset).collect())
    }

    fn bits<const N: usize>(&self, index: usize) -> Result<(&Accessor, Component, Vec<[u32; N]>)> {
        let width = self.width(index)?;
        let accessor = &self.document.accessors[index];
        let read = || {
            if width != N {
                return Err(Error::new(format!("is {}, where {N} numbers an element are needed", accessor.r#type)));
            }
            let component = Component::from_code(accessor.component_type)?;
            if let Some(numbers) = self.substitutes.borrow().get(&index) {
                self.spend(numbers.len(), 4)?;
                let bits =
                    |number: f32| if component == Component::F32 { number.to_bits() } else { number as i64 as u32 };
                return Ok((
                    accessor,
                    component,
                    numbers.as_chunks().0.iter().map(|it: &[f32; N]| it.map(bits)).collect(),
                ));
            }
            let mut elements = match accessor.buffer_view.and_then(|view| usize::try_from(view).ok()) {
                Some(view) => self.elements(view, accessor.byte_offset, accessor.count, component)?,
                None => self.spend(accessor.count, 4 * N).map(|()| vec![[0; N]; accessor.count])?,
            };
            if let Some(sparse) = &accessor.sparse {
                for (at, value) in self.sparse(sparse, accessor, component)? {
                    elements[at as usize] = value;
                }
            }
            Ok((accessor, component, elements))
        };
        read().map_err(|error: Error| error.at(format!("accessors[{index}]")))
    }

    fn sparse<const N: usize>(&self, sparse: &Sparse, of: &Accessor, kind: Component) -> Result<Vec<(u32, [u32; N])>> {
        let (indices, values) = (&sparse.indices, &sparse.values);
        let index_kind = Component::from_code(indices.component_type)?;
        let indices = self.elements::<1>(indices.buffer_view, indices.byte_offset, sparse.count, index_kind)?;
        if let Some([at]) = indices.iter().find(|[at]| *at as usize >= of.count) {
            return Err(Error::new(format!("sparse index {at} is past its {} elements", of.count)));
        }
        let values = self.elements(values.buffer_view, values.byte_offset, sparse.count, kind)?;
        Ok(indices.into_flattened().into_iter().zip(values).collect())
    }

    fn elements<const N: usize>(&self, view: usize, at: usize, count: usize, kind: Component) -> Result<Vec<[u32; N]>> {
        let bytes = self.view(view)?;
        let size = N * kind.size();
        let stride = self.document.buffer_views[view].byte_stride.max(size);
        let needed = count.checked_sub(1).map_or(0, |gaps| gaps.saturating_mul(stride).saturating_add(size));
        let bytes = bytes.get(at..at.saturating_add(needed)).ok_or_else(|| {
            Error::new(format!("{count} elements at byte {at} run past the {} of bufferViews[{view}]", bytes.len()))
        })?;
        self.spend(count, 4 * N)?;
        let element = |bytes: &[u8]| std::array::from_fn(|number| kind.bits(&bytes[number * kind.size()..]));
        Ok(bytes.chunks(stride).map(element).collect())
    }
}
