//! `hlod`: one proxy for each source cell and HLOD layer, as `.glb` files that a cook can take in.

mod layers;
mod plan;
mod proxy;
mod simplify;

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::output::Output;
use super::results::{Body, Results, Summary};
use super::{Error, RunOptions, Scene};
use crate::source::Project;
use crate::support::wording::{counted, grouped, listed};
use crate::world::{Aabb, Guid, HlodLayerKind, Input, InputRole, InputState, Name, World};

/// How a proxy is made of its sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Method {
    /// One batch of instances for each mesh
    Instancing,
    /// One mesh, with a section for each material
    Merge,
    /// Merge, then simplify
    Simplify,
}

impl From<HlodLayerKind> for Method {
    fn from(kind: HlodLayerKind) -> Self {
        match kind {
            HlodLayerKind::Instancing => Self::Instancing,
            HlodLayerKind::MeshMerge => Self::Merge,
            HlodLayerKind::MeshSimplify | HlodLayerKind::MeshApproximate | HlodLayerKind::Custom => Self::Simplify,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    /// Takes the place of every layer's own.
    pub method: Option<Method>,
    /// The most triangles that a simplified proxy should have.
    pub triangles: Option<usize>,
    /// How far one simplification may move the surface, in centimetres.
    pub error: Option<f64>,
}

impl Options {
    fn method_of(self, proxy: &plan::Proxy) -> Method {
        self.method.unwrap_or(proxy.layer.kind.into())
    }
}

/// A world with its proxies planned and none of them built.
pub(crate) struct Hlods {
    world: World,
    plan: plan::Plan,
}

impl Hlods {
    pub fn plan(mut world: World) -> Result<Self, Error> {
        Ok(Self { plan: plan::plan(&mut world)?, world })
    }

    /// The defaults that were assumed, and what is left out.
    pub fn notes(&self) -> &[String] {
        &self.plan.notes
    }

    pub fn simplifies(&self, options: Options) -> bool {
        self.plan.proxies.iter().any(|proxy| options.method_of(proxy) == Method::Simplify)
    }

    pub fn scene<'a>(&'a self, project: &'a Project) -> Result<Scene<'a>, Error> {
        Scene::new(project, &self.world, &self.plan.generation)
    }

    /// Builds the proxies that differ from those in `folder`.
    pub fn build(&self, scene: &Scene, options: Options, folder: &Path, run: &RunOptions) -> Result<Summary, Error> {
        let output = Output::new(folder)?;
        // What cannot be read is only built again.
        let earlier = [None, run.shard].map(|shard| Results::<Proxies>::read(&Results::<Proxies>::path(folder, shard)));
        let earlier = earlier.into_iter().flatten().flat_map(|results| results.body.proxies).collect();
        let builder = proxy::ProxyBuilder::new(&self.plan.proxies, options, earlier, &output);
        let results = Results::of(Proxies::default(), Some(Default::default())).gather(&builder, scene, run)?;
        results.for_job(scene, &options).write(output)
    }
}

/// Replaces the engine's proxies in `world` by those that were built into `folder`, which must be up to date with
/// the world's descriptors.
pub(crate) fn take_in(world: &mut World, folder: &Path) -> Result<(), Error> {
    let index = Results::<Proxies>::path(folder, None);
    let refuse = |cause: String, cure: &str| {
        Error::Refused(format!(
            "cannot take in the HLODs in {}: {cause}. Run `worldcook build {cure}`",
            folder.display()
        ))
    };
    if !index.is_file() {
        return Err(refuse("there is no hlod.json".to_owned(), "hlod`, and after shards `worldcook build merge"));
    }
    let built = Results::<Proxies>::read(&index)?;
    if !world.map().matches(&built.map) {
        return Err(refuse(format!("they are of {}, not of {}", built.map, world.map()), "hlod"));
    }
    let rows: FxHashMap<_, _> = built.body.proxies.iter().map(|row| (&row.file, row)).collect();
    let planned = plan::plan(world)?.proxies;
    let row_of = |proxy: &plan::Proxy| rows.get(&proxy.file).filter(|row| row.sources_digest == proxy.sources_digest);
    let stale: Vec<_> =
        planned.iter().filter(|proxy| row_of(proxy).is_none()).map(|proxy| &proxy.source_cell).collect();
    if !stale.is_empty() {
        let cause = format!("{} changed since they were built ({})", counted(stale.len(), "cell"), listed(stale, 3));
        return Err(refuse(cause, "hlod"));
    }
    let rows: Vec<_> = planned.iter().filter_map(|proxy| Some((proxy.guid, *row_of(proxy)?))).collect();
    if let Some((_, row)) = rows.par_iter().find_first(|(_, row)| row.read_file(folder).is_none()) {
        return Err(refuse(format!("{} is missing or damaged", row.file), "hlod"));
    }
    let map = &mut world.levels[0];
    for (id, row) in rows.into_iter().filter_map(|(guid, row)| Some((map.find(guid)?, row))).collect::<Vec<_>>() {
        map.actor_mut(id).file_size = row.bytes;
    }
    world.proxy_folder = Some(folder.to_owned());
    let file = format!("{}hlod.json", World::PROXY_FOLDER).into();
    world.inputs.push(Input { file, role: InputRole::ExternalObject, state: InputState::Read });
    world.inputs.sort();
    Ok(())
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Proxies {
    proxies: Vec<ProxyRow>,
    /// How many were found unchanged. It is no part of the result.
    #[serde(skip)]
    unchanged: usize,
}

#[derive(Clone, Serialize, Deserialize)]
struct ProxyRow {
    file: String,
    guid: Guid,
    layer: Name,
    level: u32,
    method: Method,
    source_cell: String,
    /// The cell that the proxy itself streams in.
    cell: String,
    data_layers: Vec<Name>,
    min_visible_distance: f64,
    bounds: Option<Aabb>,
    source_actors: u64,
    source_triangles: u64,
    triangles: u64,
    /// The simplifier's estimate in centimetres, added up along the chain.
    error: f64,
    bytes: u64,
    /// BLAKE3 of the file.
    hash: String,
    sources_digest: String,
    /// Of everything that the file is made from.
    inputs_digest: String,
}

impl ProxyRow {
    /// The file, if it is as it was built.
    fn read_file(&self, folder: &Path) -> Option<Vec<u8>> {
        let path = folder.join(&self.file);
        fs::metadata(&path).ok().filter(|metadata| metadata.is_file() && metadata.len() == self.bytes)?;
        fs::read(path).ok().filter(|bytes| blake3::hash(bytes).to_hex().as_str() == self.hash)
    }
}

impl Body for Proxies {
    const NAME: &str = "hlod";
    const NAMES_FILES: bool = true;

    fn add(&mut self, other: Self) {
        self.proxies.extend(other.proxies);
        self.unchanged += other.unchanged;
    }

    fn settle(&mut self) {
        self.proxies.sort_by(|left, right| left.file.cmp(&right.file));
    }

    fn files(&self) -> Vec<&str> {
        self.proxies.iter().map(|row| row.file.as_str()).collect()
    }

    fn summary(&self) -> String {
        let mut text = match self.proxies.len() {
            0 => {
                return "No proxies. They are made of HLOD-relevant actors in cells that stream by distance".to_owned();
            }
            all => format!(
                "Proxies: {} built, {} unchanged",
                grouped((all - self.unchanged) as u64),
                grouped(self.unchanged as u64)
            ),
        };
        let mut layers = std::collections::BTreeMap::<_, Vec<_>>::new();
        self.proxies.iter().for_each(|row| layers.entry((row.level, &row.layer)).or_default().push(row));
        for ((level, layer), rows) in layers {
            let sum = |part: fn(&ProxyRow) -> u64| grouped(rows.iter().map(|row| part(row)).sum());
            text += &format!(
                "\n  HLOD{level} {} ({}): {}, {} triangles in, {} out, error at most {:.1} cm",
                layer.short(),
                format!("{:?}", rows[0].method).to_lowercase(),
                counted(rows.len(), "cell"),
                sum(|row| row.source_triangles),
                sum(|row| row.triangles),
                rows.iter().map(|row| row.error).fold(0.0, f64::max),
            );
        }
        text
    }
}
