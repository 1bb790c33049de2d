//! Browser tabs as model capacity.
