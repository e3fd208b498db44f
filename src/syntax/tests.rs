//! How texts are read, and where each mistake is reported.
