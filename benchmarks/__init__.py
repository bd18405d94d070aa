"""Times rbfkit beside its peers. Run it with `cargo xtask bench`."""
