//! FBX's nested records and its `P` properties, on top of fbxcel's bytes.

use std::io::{Seek, Write};

use fbxcel::low::FbxVersion;
use fbxcel::writer::v7400::binary::{FbxFooter, Writer};

use crate::{Error, Result};

/// Autodesk's reader refuses a file whose id and footer were not derived from its creation time. These three agree.
const FILE_ID: [u8; 16] = 0x28b3_2aeb_b624_ccc2_bfc8_b02a_a92b_fcf1_u128.to_be_bytes();
const FOOTER_ID: [u8; 16] = 0xfabc_ab09_d0c8_d466_b176_fb83_1cf7_267e_u128.to_be_bytes();
const CREATION_TIME: &str = "1970-01-01 10:00:00:000";

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Int(i32),
    Long(i64),
    Real(f64),
    Text(&'a str),
    Bytes(&'a [u8]),
    Ints(&'a [i32]),
    Longs(&'a [i64]),
    Floats(&'a [f32]),
    Reals(&'a [f64]),
}

pub struct Records<W: Write + Seek> {
    writer: Writer<W>,
}

impl<W: Write + Seek> Records<W> {
    pub fn new(sink: W) -> Result<Records<W>> {
        Ok(Records { writer: Writer::new(sink, FbxVersion::V7_4).map_err(Error::new)? })
    }

    /// Starts a record that holds others.
    pub fn open(&mut self, name: &str, values: &[Value]) -> Result<()> {
        let mut record = self.writer.new_node(name).map_err(Error::new)?;
        let written = values.iter().try_for_each(|&value| match value {
            Value::Int(number) => record.append_i32(number),
            Value::Long(number) => record.append_i64(number),
            Value::Real(number) => record.append_f64(number),
            Value::Text(text) => record.append_string_direct(text),
            Value::Bytes(bytes) => record.append_binary_direct(bytes),
            Value::Ints(numbers) => record.append_arr_i32_from_iter(None, numbers.iter().copied()),
            Value::Longs(numbers) => record.append_arr_i64_from_iter(None, numbers.iter().copied()),
            Value::Floats(numbers) => record.append_arr_f32_from_iter(None, numbers.iter().copied()),
            Value::Reals(numbers) => record.append_arr_f64_from_iter(None, numbers.iter().copied()),
        });
        written.map_err(Error::new)
    }

    pub fn close(&mut self) -> Result<()> {
        self.writer.close_node().map_err(Error::new)
    }

    pub fn leaf(&mut self, name: &str, values: &[Value]) -> Result<()> {
        self.open(name, values)?;
        self.close()
    }

    /// Starts an object. Control characters would end its name early.
    pub fn open_object(&mut self, record: &str, id: i64, name: &str, [class, kind]: [&str; 2]) -> Result<()> {
        let name = format!("{}\0\u{1}{class}", name.replace(char::is_control, " "));
        self.open(record, &[Value::Long(id), Value::Text(&name), Value::Text(kind)])
    }

    /// A `Properties70` record. Each property has a name, then its type, label and flags, and then its values.
    pub fn properties(&mut self, properties: &[(&str, [&str; 3], &[Value])]) -> Result<()> {
        self.open("Properties70", &[])?;
        for &(name, kind, values) in properties {
            self.leaf("P", &[&[Value::Text(name)], &kind.map(Value::Text)[..], values].concat())?;
        }
        self.close()
    }

    pub fn identity(&mut self) -> Result<()> {
        self.leaf("FileId", &[Value::Bytes(&FILE_ID)])?;
        self.leaf("CreationTime", &[Value::Text(CREATION_TIME)])
    }

    pub fn finish(self) -> Result<()> {
        let footer = FbxFooter { unknown1: Some(&FOOTER_ID), ..FbxFooter::default() };
        self.writer.finalize_and_flush(&footer).map(drop).map_err(Error::new)
    }
}
