//! The run-time half of World Partition.
