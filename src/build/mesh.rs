//! Triangle meshes, in Unreal's axes and units.

use std::ops::Range;
use std::sync::Arc;

use glam::{DMat4, DVec3, Vec3};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use crate::world::{Aabb, Name};

/// No mesh that is read or merged may be larger, which keeps one below a gigabyte.
pub(super) const MAX_TRIANGLES: usize = 20_000_000;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Material {
    pub name: Name,
    /// Linear RGB.
    pub color: [f32; 3],
}

impl Material {
    pub fn plain(name: Name) -> Self {
        Self { name, color: [0.6; 3] }
    }
}

/// The triangles of one material slot. No two sections share a vertex.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Section {
    pub material: Material,
    pub positions: Vec<[f32; 3]>,
    /// Three for each triangle, wound as glTF winds them once the axes are glTF's.
    pub indices: Vec<u32>,
}

impl Section {
    pub fn new(material: Material) -> Self {
        Self { material, positions: Vec::new(), indices: Vec::new() }
    }

    /// Adds `other`, moved by `matrix`. Its faces stay outward if that mirrors.
    pub fn append(&mut self, other: &Self, matrix: &DMat4) {
        let base = self.positions.len() as u32;
        let place = |&position| matrix.transform_point3(Vec3::from(position).as_dvec3()).as_vec3().to_array();
        self.positions.extend(other.positions.iter().map(place));
        let order = corner_order(matrix);
        self.indices.extend(other.triangles().iter().flat_map(|triangle| order.map(|corner| base + triangle[corner])));
    }

    pub fn triangles(&self) -> &[[u32; 3]] {
        self.indices.as_chunks().0
    }

    /// Joins vertices at one position, which normals and texture seams had kept apart and which would pin the
    /// simplifier, and drops the vertices and triangles that are then of no use.
    pub fn welded(&self) -> Self {
        let mut welded = Self::new(self.material.clone());
        let mut numbers = FxHashMap::<[u32; 3], u32>::default();
        for triangle in self.triangles() {
            // Adding zero turns -0 into 0.
            let [a, b, c] = triangle.map(|index| self.positions[index as usize].map(|part| part + 0.0));
            if a == b || b == c || a == c {
                continue;
            }
            for position in [a, b, c] {
                let number = numbers.entry(position.map(f32::to_bits)).or_insert_with(|| {
                    welded.positions.push(position);
                    welded.positions.len() as u32 - 1
                });
                welded.indices.push(*number);
            }
        }
        welded
    }
}

fn corner_order(matrix: &DMat4) -> [usize; 3] {
    if matrix.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] }
}

#[derive(Debug)]
pub(super) struct Mesh {
    /// None is empty.
    sections: Vec<Section>,
    digest: u128,
    is_box: bool,
}

impl Mesh {
    pub fn new(sections: impl IntoIterator<Item = Section>) -> Self {
        let sections: Vec<_> = sections.into_iter().filter(|section| !section.indices.is_empty()).collect();
        let mut hasher = Xxh3Default::new();
        for section in &sections {
            hasher.update(format!("{:?}{}", section.material, section.indices.len()).as_bytes());
            hasher.update(meshopt::typed_to_bytes(&section.positions));
            hasher.update(meshopt::typed_to_bytes(&section.indices));
        }
        Self { sections, digest: hasher.digest128(), is_box: false }
    }

    pub fn cuboid(bounds: &Aabb) -> Self {
        const FACES: [[u32; 4]; 6] =
            [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
        let section = Section {
            material: Material::plain(Name::new("Box")),
            positions: bounds.corners().map(|corner| corner.as_vec3().to_array()).into(),
            indices: FACES.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).collect(),
        };
        Self { is_box: true, ..Self::new([section.welded()]) }
    }

    /// Whether it only stands in for geometry that is not known.
    pub fn is_box(&self) -> bool {
        self.is_box
    }

    pub fn sections(&self) -> &[Section] {
        &self.sections
    }

    /// Equal for meshes that are equal.
    pub fn digest(&self) -> u128 {
        self.digest
    }

    pub fn triangle_count(&self) -> usize {
        self.sections.iter().map(|section| section.triangles().len()).sum()
    }

    pub fn is_finite(&self) -> bool {
        self.sections.iter().flat_map(|section| section.positions.as_flattened()).all(|part| part.is_finite())
    }

    pub fn byte_size(&self) -> usize {
        self.sections.iter().map(|section| size_of_val(&*section.positions) + size_of_val(&*section.indices)).sum()
    }
}

/// Placements of one mesh, with its geometry if that is known.
#[derive(Clone, Debug)]
pub(super) struct Shape {
    /// The mesh's asset path, or a word for geometry that stands in.
    pub name: Name,
    pub mesh: Option<Arc<Mesh>>,
    /// Overrides by section.
    pub materials: Vec<Option<Name>>,
    pub matrices: Vec<DMat4>,
}

impl Shape {
    pub fn new(name: Name, mesh: Arc<Mesh>, matrices: Vec<DMat4>) -> Self {
        Self { name, mesh: Some(mesh), materials: Vec::new(), matrices }
    }

    /// Each section, with the material that this shape gives it.
    pub fn sections(&self) -> impl Iterator<Item = (&Section, Material)> {
        self.mesh.iter().flat_map(|mesh| mesh.sections()).enumerate().map(|(slot, section)| {
            let name = self.materials.get(slot).and_then(Option::as_ref).unwrap_or(&section.material.name);
            (section, Material { name: name.clone(), ..section.material })
        })
    }

    pub fn triangle_count(&self) -> usize {
        self.mesh.as_ref().map_or(0, |mesh| mesh.triangle_count().saturating_mul(self.matrices.len()))
    }

    pub fn triangles(&self) -> impl Iterator<Item = [DVec3; 3]> {
        let sections = self.mesh.as_ref().map_or(&[][..], |mesh| mesh.sections());
        self.matrices.iter().flat_map(move |matrix| {
            let order = corner_order(matrix);
            sections.iter().flat_map(move |section| {
                let place =
                    move |index: u32| matrix.transform_point3(Vec3::from(section.positions[index as usize]).as_dvec3());
                section.triangles().iter().map(move |triangle| order.map(|corner| place(triangle[corner])))
            })
        })
    }
}

pub(super) fn triangle_count(shapes: &[Shape]) -> usize {
    shapes.iter().map(Shape::triangle_count).fold(0, usize::saturating_add)
}

/// One section per material, with positions counted from `origin`. `None` if that is more than [`MAX_TRIANGLES`].
pub(super) fn merge(shapes: &[Shape], origin: DVec3) -> Option<Vec<Section>> {
    if triangle_count(shapes) > MAX_TRIANGLES {
        return None;
    }
    let shift = DMat4::from_translation(-origin);
    let mut merged: Vec<Section> = Vec::new();
    let mut slots = FxHashMap::default();
    for shape in shapes {
        for (section, material) in shape.sections() {
            let slot = *slots.entry((material.name.clone(), material.color.map(f32::to_bits))).or_insert_with(|| {
                merged.push(Section::new(material));
                merged.len() - 1
            });
            shape.matrices.iter().for_each(|matrix| merged[slot].append(section, &(shift * *matrix)));
        }
    }
    Some(merged)
}

/// Several sections as one buffer of vertices and one of indices, as the simplifier takes them.
pub(super) struct Joined {
    pub positions: Vec<[f32; 3]>,
    pub indices: Vec<u32>,
    vertices_of: Vec<(Material, Range<usize>)>,
}

impl Joined {
    pub fn new(sections: Vec<Section>) -> Self {
        let mut joined = Self { positions: Vec::new(), indices: Vec::new(), vertices_of: Vec::new() };
        for Section { material, positions, indices } in sections {
            let base = joined.positions.len();
            joined.vertices_of.push((material, base..base + positions.len()));
            if base == 0 {
                (joined.positions, joined.indices) = (positions, indices);
            } else {
                joined.positions.extend(positions);
                joined.indices.extend(indices.into_iter().map(|index| index + base as u32));
            }
        }
        joined
    }

    /// The mesh of these triangles. Each takes the material of its first corner.
    pub fn select(&self, indices: &[u32]) -> Mesh {
        let mut sections: Vec<_> =
            self.vertices_of.iter().map(|(material, _)| Section::new(material.clone())).collect();
        let mut numbers = FxHashMap::<(usize, u32), u32>::default();
        for triangle in indices.as_chunks::<3>().0 {
            let slot = self.vertices_of.partition_point(|(_, vertices)| vertices.end <= triangle[0] as usize);
            let section = &mut sections[slot];
            for &index in triangle {
                let number = numbers.entry((slot, index)).or_insert_with(|| {
                    section.positions.push(self.positions[index as usize]);
                    section.positions.len() as u32 - 1
                });
                section.indices.push(*number);
            }
        }
        Mesh::new(sections)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_faces_outward_whether_or_not_it_is_mirrored() {
        let cube = Arc::new(Mesh::cuboid(&Aabb::around(DVec3::ZERO, DVec3::ONE)));
        for scale in [DVec3::ONE, DVec3::new(-1.0, 2.0, 3.0), DVec3::new(-1.0, -1.0, 1.0), DVec3::NEG_ONE] {
            let placed = Shape::new(Name::new("Cube"), cube.clone(), vec![DMat4::from_scale(scale)]);
            let merged = Arc::new(Mesh::new(merge(std::slice::from_ref(&placed), DVec3::ZERO).unwrap()));
            for shape in [Shape::new(Name::new("Merged"), merged, vec![DMat4::IDENTITY]), placed] {
                assert_eq!(shape.triangles().filter(|[a, b, c]| (c - a).cross(b - a).dot(*a) > 0.0).count(), 12);
            }
        }
    }
}
