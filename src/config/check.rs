//! The `[check]` section: the default systems and hosts, what users must have, and the findings that are waived.

use std::fmt::Display;
use std::str::FromStr;

use hookwright_core::target::System;
use hookwright_protocol::HostName;
use serde::{Deserialize, Deserializer};

use super::glob::PathGlob;
use super::requirement::Requirement;
use super::waiver::{Waiver, deserialize_rule_waivers};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "struct Section")]
pub struct CheckSection {
    #[serde(deserialize_with = "deserialize_names")]
    pub os: Vec<System>,
    #[serde(deserialize_with = "deserialize_names")]
    pub hosts: Vec<HostName>,
    /// What the author tells users to install.
    #[serde(deserialize_with = "deserialize_names")]
    pub requires: Vec<Requirement>,
    /// What is not checked at all.
    pub exclude: Vec<PathGlob>,
    #[serde(deserialize_with = "deserialize_rule_waivers")]
    pub ignore: Vec<Waiver>,
}

pub(super) fn deserialize_names<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
    list: D,
) -> Result<Vec<T>, D::Error> {
    let names = Vec::<String>::deserialize(list)?;
    names
        .iter()
        .map(|name| name.parse().map_err(serde::de::Error::custom))
        .collect()
}
