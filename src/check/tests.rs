//! Which models check, and where each mistake is reported.
