//! Writes the small files that tests read.

use std::path::PathBuf;

use echoform_assets::Model;
use serde_json::{Value, json};

/// A GLB under construction.
pub struct Glb {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Glb {
    pub fn new(mut json: Value) -> Glb {
        json["asset"] = json!({"version": "2.0"});
        Glb { json, binary: Vec::new() }
    }

    /// One triangle, with no normals or indices, on one node.
    pub fn triangle() -> Glb {
        let mut glb = Glb::new(json!({"nodes": [{"mesh": 0}]}));
        let positions = glb.floats("VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
        glb.json["meshes"] = json!([{"primitives": [{"attributes": {"POSITION": positions}}]}]);
        glb
    }

    /// A model's nodes and nothing else.
    pub fn skeleton(model: &Model) -> Glb {
        let node = |(index, node): (usize, &echoform_assets::Node)| {
            let children: Vec<usize> =
                (0..model.nodes.len()).filter(|&child| model.nodes[child].parent == Some(index)).collect();
            let (translation, rotation, scale) = (node.local.translation, node.local.rotation, node.local.scale);
            json!({"name": node.name, "children": children, "translation": translation, "rotation": rotation, "scale": scale})
        };
        Glb::new(json!({"nodes": model.nodes.iter().enumerate().map(node).collect::<Vec<_>>()}))
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn push(&mut self, array: &str, item: Value) -> usize {
        let mut items = self.json[array].as_array().cloned().unwrap_or_default();
        items.push(item);
        self.json[array] = items.into();
        self.json[array].as_array().unwrap().len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.binary.len();
        self.binary.extend(bytes);
        self.json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        self.push("bufferViews", json!({"buffer": 0, "byteOffset": offset, "byteLength": bytes.len()}))
    }

    pub fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.push("accessors", json!({"bufferView": view, "type": kind, "componentType": component, "count": count}))
    }

    pub fn floats(&mut self, kind: &str, numbers: &[f32]) -> usize {
        let width = kind.strip_prefix("VEC").map_or(1, |width| width.parse().unwrap());
        self.accessor(kind, 5126, numbers.len() / width, bytemuck::cast_slice(numbers))
    }

    /// Gives the first primitive a material whose base colour is this image.
    pub fn texture(&mut self, image: Value) {
        self.json["images"] = json!([image]);
        self.json["textures"] = json!([{"source": 0}]);
        self.json["materials"] = json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
        self.primitive()["material"] = 0.into();
    }

    pub fn bytes(&self) -> Vec<u8> {
        let json = self.json.to_string();
        let word = |number: usize| (number as u32).to_le_bytes();
        let total = 28 + json.len() + self.binary.len();
        let head = [*b"glTF", word(2), word(total), word(json.len()), *b"JSON"];
        [head.as_flattened(), json.as_bytes(), &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }
}

/// An image file of one colour.
pub fn picture(format: image::ImageFormat, width: u32, rgb: [u8; 3]) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(width, 2, image::Rgb(rgb)).write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// Asserts that `result` is a refusal with all these words in it.
#[track_caller]
pub fn assert_refused<T>(result: echoform_assets::Result<T>, words: &[&str]) {
    let Err(error) = result else { panic!("accepted, but expected a message with {words:?}") };
    assert!(words.iter().all(|word| error.to_string().contains(word)), "{words:?} are not all in: {error}");
}

/// The folder of other people's files, which is not part of the repository.
pub fn sample_data() -> Option<PathBuf> {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
    if !folder.is_dir() {
        // Written directly, since the test harness swallows what a passing test prints.
        let _ = std::io::Write::write_all(&mut std::io::stderr(), b"SKIPPED: there is no ../shared/data\n");
    }
    folder.is_dir().then_some(folder)
}
