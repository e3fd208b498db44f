//! Each builtin against its definition.
