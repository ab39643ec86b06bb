//! Writes `.glb` files in which every mesh is stored once.

use std::borrow::Cow;
use std::io;

use glam::{DMat3, DMat4, DQuat, DVec3, Vec3};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Value, json};

use super::{CENTIMETRES_PER_METRE, position_to_gltf, swap_axes};
use crate::build::mesh::{Material, Section, Shape};
use crate::world::Name;

const FLOAT: u32 = 5126;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const VERTEX_BUFFER: u32 = 34962;
const INDEX_BUFFER: u32 = 34963;

/// A node of the scene to write, in Unreal's axes and units.
pub(in crate::build) struct Node<'a> {
    name: Option<&'a str>,
    /// Relative to the parent.
    matrix: DMat4,
    shape: Option<&'a Shape>,
    extras: Option<Value>,
    children: Vec<Node<'a>>,
}

impl<'a> Node<'a> {
    pub fn group(name: &'a str, children: Vec<Self>) -> Self {
        Self { name: Some(name), matrix: DMat4::IDENTITY, shape: None, extras: None, children }
    }

    /// A node at `origin` with a child for each shape, and below that one for each placement. A level with only one
    /// member is left out, so that a single placement is the node itself.
    pub fn of_shapes(name: &'a str, origin: DVec3, shapes: &'a [Shape]) -> Self {
        if let [shape] = shapes
            && shape.matrices.len() == 1
        {
            return Self { name: Some(name), ..Self::of_shape(DVec3::ZERO, shape) };
        }
        let children = shapes.iter().map(|shape| Self::of_shape(origin, shape)).collect();
        Self { matrix: DMat4::from_translation(origin), ..Self::group(name, children) }
    }

    fn of_shape(origin: DVec3, shape: &'a Shape) -> Self {
        let placement = |matrix: &DMat4| Self {
            name: None,
            matrix: DMat4::from_translation(-origin) * *matrix,
            shape: Some(shape),
            extras: None,
            children: Vec::new(),
        };
        let node = match shape.matrices.as_slice() {
            [only] => placement(only),
            several => Self::group("", several.iter().map(placement).collect()),
        };
        let name = if shape.name.starts_with('/') { shape.name.short() } else { &shape.name };
        let node = Self { name: Some(name), ..node }.with("mesh", &shape.name);
        if shape.materials.is_empty() { node } else { node.with("materials", &shape.materials) }
    }

    /// Adds a key to the node's `extras`.
    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.extras.get_or_insert_default()[key] = json!(value);
        self
    }
}

/// The bytes of a file whose scene is `root`.
pub(in crate::build) fn to_glb(root: &Node) -> io::Result<Vec<u8>> {
    let mut writer = Writer::default();
    let root = writer.add_node(root);
    let Writer { mut document, binary, .. } = writer;
    document.asset = json!({"version": "2.0", "generator": "worldcook"});
    document.scenes = vec![json!({"nodes": [root]})];
    if !binary.is_empty() {
        document.buffers.push(json!({"byteLength": binary.len()}));
    }
    let text = serde_json::to_vec(&document)?;
    if u32::try_from(text.len() + binary.len() + 64).is_err() {
        return Err(io::Error::other("the geometry takes more than the 4 GiB that a .glb file can hold"));
    }
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let bin = (!binary.is_empty()).then_some(Cow::Owned(binary));
    gltf::Glb { header, json: text.into(), bin }.to_vec().map_err(io::Error::other)
}

/// glTF forbids empty arrays. The `gltf` crate's own types would round a node's position to 32 bits.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    asset: Value,
    scene: u32,
    scenes: Vec<Value>,
    nodes: Vec<NodeJson<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    meshes: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    materials: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    accessors: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    buffer_views: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    buffers: Vec<Value>,
}

#[derive(Default, Serialize)]
struct NodeJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mesh: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    translation: Option<DVec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rotation: Option<DQuat>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scale: Option<DVec3>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extras: Option<&'a Value>,
}

#[derive(Default)]
struct Writer<'a> {
    document: Document<'a>,
    binary: Vec<u8>,
    meshes: FxHashMap<(u128, &'a Name, &'a [Option<Name>]), usize>,
    /// The accessors of a mesh's section: positions, then indices.
    sections: FxHashMap<(u128, usize), [usize; 2]>,
    materials: FxHashMap<(Name, [u32; 3]), usize>,
}

fn push<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

impl<'a> Writer<'a> {
    fn add_node(&mut self, node: &'a Node) -> usize {
        let index = push(&mut self.document.nodes, NodeJson::default());
        let matrix = swap_axes(&node.matrix, 1.0 / CENTIMETRES_PER_METRE);
        let (rotation, scale, first_turn) = decompose(DMat3::from_mat4(matrix));
        let mut mesh = node.shape.and_then(|shape| self.add_mesh(shape));
        let mut children: Vec<_> = node.children.iter().map(|child| self.add_node(child)).collect();
        if first_turn.is_some() {
            let inner = NodeJson { mesh: mesh.take(), rotation: first_turn, children, ..NodeJson::default() };
            children = vec![push(&mut self.document.nodes, inner)];
        }
        self.document.nodes[index] = NodeJson {
            name: node.name,
            mesh,
            translation: Some(matrix.w_axis.truncate()).filter(|&translation| translation != DVec3::ZERO),
            rotation: Some(rotation).filter(|&rotation| rotation != DQuat::IDENTITY),
            scale: Some(scale).filter(|scale| !scale.abs_diff_eq(DVec3::ONE, 1e-12)),
            children,
            extras: node.extras.as_ref(),
        };
        index
    }

    fn add_mesh(&mut self, shape: &'a Shape) -> Option<usize> {
        let digest = shape.mesh.as_ref().filter(|mesh| !mesh.sections().is_empty())?.digest();
        let key = (digest, &shape.name, shape.materials.as_slice());
        if let Some(&index) = self.meshes.get(&key) {
            return Some(index);
        }
        let mut primitives = Vec::new();
        for (slot, (section, material)) in shape.sections().enumerate() {
            let stored = self.sections.get(&(digest, slot)).copied();
            let [positions, indices] = stored.unwrap_or_else(|| self.add_section(section));
            self.sections.insert((digest, slot), [positions, indices]);
            let material = self.add_material(material);
            primitives.push(json!({"attributes": {"POSITION": positions}, "indices": indices, "material": material}));
        }
        let index = push(&mut self.document.meshes, json!({"name": shape.name, "primitives": primitives}));
        self.meshes.insert(key, index);
        Some(index)
    }

    fn add_material(&mut self, Material { name, color }: Material) -> usize {
        *self.materials.entry((name.clone(), color.map(f32::to_bits))).or_insert_with(|| {
            let [red, green, blue] = color;
            let surface = json!({"baseColorFactor": [red, green, blue, 1.0], "metallicFactor": 0});
            push(&mut self.document.materials, json!({"name": name, "pbrMetallicRoughness": surface}))
        })
    }

    fn add_section(&mut self, Section { positions, indices, .. }: &Section) -> [usize; 2] {
        let points = positions.iter().map(|&position| Vec3::from(position_to_gltf(position)));
        let (min, max) = points.clone().fold((Vec3::MAX, Vec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
        let view = self.add_view(VERTEX_BUFFER, points.flat_map(|point| point.to_array()).map(f32::to_le_bytes));
        let count = positions.len();
        let vertices =
            json!({"bufferView": view, "componentType": FLOAT, "count": count, "type": "VEC3", "min": min, "max": max});
        // The highest value of an index's type is reserved.
        let (view, component) = match count <= usize::from(u16::MAX) {
            true => (self.add_view(INDEX_BUFFER, indices.iter().map(|&at| (at as u16).to_le_bytes())), UNSIGNED_SHORT),
            false => (self.add_view(INDEX_BUFFER, indices.iter().map(|at| at.to_le_bytes())), UNSIGNED_INT),
        };
        let corners = json!({"bufferView": view, "componentType": component, "count": indices.len(), "type": "SCALAR"});
        [vertices, corners].map(|accessor| push(&mut self.document.accessors, accessor))
    }

    fn add_view<const SIZE: usize>(&mut self, target: u32, numbers: impl Iterator<Item = [u8; SIZE]>) -> usize {
        let offset = self.binary.len().next_multiple_of(4);
        self.binary.resize(offset, 0);
        numbers.for_each(|bytes| self.binary.extend_from_slice(&bytes));
        let view =
            json!({"buffer": 0, "byteOffset": offset, "byteLength": self.binary.len() - offset, "target": target});
        push(&mut self.document.buffer_views, view)
    }
}

/// A rotation and a scale and, if the matrix shears, a rotation that comes before both. One glTF node cannot shear,
/// but two can.
fn decompose(matrix: DMat3) -> (DQuat, DVec3, Option<DQuat>) {
    let (columns, turn) = orthogonalize(matrix);
    let mut order = [0, 1, 2];
    order.sort_by(|&left, &right| columns[right].length().total_cmp(&columns[left].length()));
    let [longest, middle, shortest] = order;
    // A flat matrix leaves some axes free.
    let mut axes = [DVec3::ZERO; 3];
    axes[longest] = columns[longest].normalize_or(DVec3::AXES[longest]);
    let rest = columns[middle].reject_from_normalized(axes[longest]);
    let is_noise = rest.length() <= columns[longest].length() * 1e-9;
    axes[middle] = if is_noise { axes[longest].any_orthonormal_vector() } else { rest.normalize() };
    axes[shortest] = axes[(shortest + 1) % 3].cross(axes[(shortest + 2) % 3]);
    let scale = DVec3::from([0, 1, 2].map(|axis| columns[axis].dot(axes[axis])));
    let rotation = |matrix: DMat3| DQuat::from_mat3(&matrix).normalize();
    let first_turn = (turn != DMat3::IDENTITY).then(|| rotation(turn.transpose()));
    (rotation(DMat3::from_cols(axes[0], axes[1], axes[2])), scale, first_turn)
}

/// One-sided Jacobi: the columns of `matrix * turn`, which are at right angles, and the rotation `turn`.
fn orthogonalize(matrix: DMat3) -> ([DVec3; 3], DMat3) {
    let mut columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
    let mut turn = DVec3::AXES;
    for [left, right] in [[0, 1], [0, 2], [1, 2]].repeat(8) {
        let [first, second] = [columns[left], columns[right]];
        // Instances saved as 32-bit numbers are this far from square.
        if first.dot(second).abs() <= 1e-6 * first.length() * second.length() {
            continue;
        }
        let angle = 0.5 * (2.0 * first.dot(second)).atan2(first.length_squared() - second.length_squared());
        let (sine, cosine) = angle.sin_cos();
        for axes in [&mut columns, &mut turn] {
            (axes[left], axes[right]) =
                (axes[left] * cosine + axes[right] * sine, axes[right] * cosine - axes[left] * sine);
        }
    }
    (columns, DMat3::from_cols(turn[0], turn[1], turn[2]))
}
