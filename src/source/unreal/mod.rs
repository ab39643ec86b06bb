//! Reads Unreal editor packages.
