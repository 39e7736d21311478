//! The extension's binding.
