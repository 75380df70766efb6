//! Looks up the hosts' package layouts.

use hookwright_protocol::HostName;

use crate::hosts::HOSTS;
use crate::hosts::package_layout::PackageLayout;

pub(super) fn layouts() -> impl Iterator<Item = &'static PackageLayout> {
    HOSTS.into_iter().map(|host| host.package_layout())
}

pub(super) fn layout_of(host: HostName) -> Option<&'static PackageLayout> {
    layouts().find(|layout| layout.host == host)
}
