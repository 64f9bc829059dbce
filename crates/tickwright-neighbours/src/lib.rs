//! Finding entities by where they are.
