//! The parts of a store that ESLs are placed on: aisles, shelves and displays, in a tree.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::id::{AssetId, check_id};
use crate::items::Properties;
use crate::refusal::{At, Checked, Code, Refusal, at_most, quoted};
use crate::{Patch, limits, properties};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Asset {
    pub kind: String,
    pub parent: Option<AssetId>,
    /// The position of the asset among the assets that have the same parent.
    pub position: i32,
    pub properties: Properties,
    /// Whether this asset is a stand-in for a stored record that cannot be read.
    #[serde(skip)]
    pub is_unreadable: bool,
}

#[derive(Clone, Debug)]
pub struct AssetPatch {
    pub id: AssetId,
    pub kind: Option<String>,
    pub parent: Patch<AssetId>,
    pub position: Option<i32>,
    pub properties: Patch<Properties>,
}

/// Some or all of a store's assets. If the tree holds an asset, it also holds that asset's ancestors.
#[derive(Debug, Default)]
pub struct AssetTree(pub HashMap<AssetId, Asset>);

pub fn unknown(id: &AssetId) -> Refusal {
    Refusal::new(
        Code::AssetNotFound,
        format!("this store has no asset {}; create it with assetsSet", quoted(id.as_str())),
    )
}

impl AssetTree {
    /// Creates or changes an asset, and returns whether anything changed.
    pub fn set(&mut self, patch: AssetPatch) -> Checked<bool> {
        let present = self.0.get(&patch.id);
        let mut asset = Asset { is_unreadable: false, ..present.cloned().unwrap_or_default() };
        let kind = patch.kind.or_else(|| present.map(|present| present.kind.clone()));
        asset.kind =
            kind.ok_or_else(|| Refusal::invalid("a new asset needs its kind, such as aisle or shelf")).at("kind")?;
        check_id(&asset.kind).at("kind")?;
        asset.position = patch.position.unwrap_or(asset.position);
        if let Some(parent) = patch.parent.filter(|parent| *parent != asset.parent) {
            parent.iter().try_for_each(|parent| self.check_parent(&patch.id, parent)).at("parentId")?;
            asset.parent = parent;
        }
        properties::merge(&mut asset.properties, &patch.properties)
            .and_then(|()| check_keys(&asset.properties))
            .at("properties")?;
        let is_change = present != Some(&asset);
        self.0.insert(patch.id, asset);
        Ok(is_change)
    }

    fn check_parent(&self, child: &AssetId, parent: &AssetId) -> Checked<()> {
        if parent == child || self.lineage(parent).any(|(id, _)| id == child) {
            return Err(Refusal::invalid(format!("{child} cannot be under {parent}, which would put it under itself")));
        }
        self.0.get(parent).ok_or_else(|| unknown(parent))?;
        at_most(self.lineage(parent).count(), limits::ASSET_DEPTH.get(), "assets above this one")
    }

    /// Returns the asset and then its ancestors, nearest first.
    pub fn lineage<'a>(&'a self, id: &AssetId) -> impl Iterator<Item = (&'a AssetId, &'a Asset)> + use<'a> {
        std::iter::successors(self.0.get_key_value(id), |(_, asset)| self.0.get_key_value(asset.parent.as_ref()?))
    }

    /// Returns what rules see as `link.asset`: the asset's id, kind and properties. The asset inherits the properties
    /// of its ancestors, and its own properties override them.
    pub fn facts(&self, id: &AssetId) -> Option<Properties> {
        let mut facts = Properties::from_iter([
            ("id".into(), id.as_str().into()),
            ("kind".into(), self.0.get(id)?.kind.clone().into()),
        ]);
        for (key, value) in self.lineage(id).flat_map(|(_, asset)| &asset.properties) {
            facts.entry(key).or_insert_with(|| value.clone());
        }
        Some(facts)
    }
}

fn check_keys(properties: &Properties) -> Checked<()> {
    match ["id", "kind"].into_iter().find(|&key| properties.contains_key(key)) {
        Some(key) => Err(Refusal::invalid(format!("{key} is a field of every asset; choose another key")).at(key)),
        None => Ok(()),
    }
}
