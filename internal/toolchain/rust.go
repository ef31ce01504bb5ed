package toolchain

import "path/filepath"

const rustVariables = "RUSTUP_TOOLCHAIN RUSTFLAGS RUSTDOCFLAGS CARGO_ENCODED_RUSTFLAGS CARGO_BUILD_TARGET RUSTC RUSTC_WRAPPER RUST_TEST_THREADS RUST_MIN_STACK"

// rust stamps all compilers that rustup could choose, and what it chooses by.
func (l *launch) rust() {
	l.stamp.add(l.values(rustVariables)...)
	rustup := l.setting("RUSTUP_HOME", ".rustup")
	l.stamp.files(l.locate("rustc"), filepath.Join(rustup, "settings.toml"), filepath.Join(l.setting("CARGO_HOME", ".cargo"), "config.toml"))
	for _, dir := range subfolders(filepath.Join(rustup, "toolchains"), "*") {
		l.stamp.files(l.locate(filepath.Join(dir, "bin", "rustc")))
	}
	l.stamp.filesAbove(l.dir, "rust-toolchain rust-toolchain.toml .cargo/config.toml")
}
