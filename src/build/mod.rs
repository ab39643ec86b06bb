//! Builders: batch jobs over what is inside the cells.
