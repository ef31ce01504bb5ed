#!/bin/sh
# Installs a release of winnow into $WINNOW_INSTALL_DIR, or ~/.local/bin:
#
#   sh install.sh [FOLDER or URL]
#
# That is where the release's archives and checksums.txt are. By default it is
# where this script was published, or else the folder that holds it.
set -eu

published=

fail() {
	echo "winnow is not installed: $*" >&2
	exit 1
}

fetch() {
	case $from in
	http://* | https://* | file://*)
		if command -v curl >/dev/null; then
			curl -fsSL -o "$scratch/$1" "$from/$1"
		else
			wget -q -O "$scratch/$1" "$from/$1"
		fi
		;;
	*) cp -- "$from/$1" "$scratch/$1" ;;
	esac || fail "could not get $from/$1. Name the release's folder or URL: sh install.sh PLACE"
}

# extra FOLDER NAME FILE... copies into a folder under share. winnow works without these.
extra() {
	folder=${dir%/bin}/share/$1 name=$2
	shift 2
	if ! mkdir -p "$folder" || ! cp "$@" "$folder/$name"; then
		echo "Left out what belongs in $folder." >&2
	fi
}

main() {
	from=${1:-${published:-$(dirname -- "$0")}}
	from=${from%/}
	case "$(uname -s)-$(uname -m)" in
	Linux-x86_64) platform=linux_amd64 ;;
	Linux-aarch64 | Linux-arm64) platform=linux_arm64 ;;
	Darwin-x86_64) platform=darwin_amd64 ;;
	Darwin-arm64) platform=darwin_arm64 ;;
	*) fail "there is no build for $(uname -sm). On Windows, unpack the .zip. Elsewhere, run 'make install' in a clone." ;;
	esac
	dir=${WINNOW_INSTALL_DIR:-$HOME/.local/bin}
	dir=${dir%/}
	# It lies beside the program, so that one rename installs that.
	scratch=$(mkdir -p -- "$dir" && mktemp -d "$dir/.winnow.XXXXXX") || fail "$dir cannot be written. Set WINNOW_INSTALL_DIR to a folder that can."
	trap 'rm -rf "$scratch"' EXIT
	trap 'exit 1' HUP INT TERM

	fetch checksums.txt
	line=$(tr -d '\r' <"$scratch/checksums.txt" | grep -E "^[0-9a-f]{64}  winnow_[0-9A-Za-z.+-]+_$platform\\.tar\\.gz\$" | head -n 1)
	[ -n "$line" ] || fail "$from/checksums.txt lists no archive for $platform. Run 'make install' in a clone."
	archive=${line##* }
	fetch "$archive"
	sum=$(sha256sum <"$scratch/$archive" 2>/dev/null || shasum -a 256 <"$scratch/$archive") || fail "checking the download needs sha256sum or shasum."
	[ "${sum%% *}" = "${line%% *}" ] || fail "$archive does not match its checksum. Download it again."

	tar -xzof "$scratch/$archive" -C "$scratch"
	new=$scratch/${archive%.tar.gz}
	"$new/winnow" --version || fail "this build does not run here. Run 'make install' in a clone."
	mv -f "$new/winnow" "$dir/winnow"
	if [ "${dir%/bin}" != "$dir" ]; then
		extra man/man1 '' "$new"/man/*
		extra bash-completion/completions winnow "$new/completions/winnow.bash"
		extra zsh/site-functions '' "$new/completions/_winnow"
		extra fish/vendor_completions.d '' "$new/completions/winnow.fish"
		extra doc/winnow '' "$new/LICENSE" "$new/THIRD_PARTY_NOTICES.txt"
	fi
	echo "Installed $dir/winnow. Next, in a repository: winnow test --affected"
	case ":$PATH:" in
	*":$dir:"*) ;;
	*) echo "Add $dir to PATH first." ;;
	esac
}

# This comes last, so that a download that is cut off runs nothing.
main "$@"
