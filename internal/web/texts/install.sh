#!/bin/sh
# Installs the winnow that this hub runs, into $WINNOW_INSTALL_DIR or ~/.local/bin.
set -eu

main() {
	case "$(uname -s)-$(uname -m)" in
	Linux-x86_64) platform=linux-amd64 ;;
	Linux-aarch64) platform=linux-arm64 ;;
	Darwin-x86_64) platform=darwin-amd64 ;;
	Darwin-arm64) platform=darwin-arm64 ;;
	*) platform=$(uname -sm) ;;
	esac
	if [ "$platform" != "${hub_platform:?}" ]; then
		echo "This hub has winnow only for $hub_platform, and this is $platform. Build it from its source: ${hub:?}/docs/" >&2
		exit 1
	fi
	dir=${WINNOW_INSTALL_DIR:-$HOME/.local/bin}
	mkdir -p "$dir"
	scratch=$(mktemp -d "$dir/.winnow.XXXXXX")
	trap 'rm -rf "$scratch"' EXIT
	new=$scratch/winnow
	curl -fsS "$hub/download/winnow" -o "$new"
	sum=$(sha256sum <"$new" 2>/dev/null || shasum -a 256 <"$new")
	if [ "${sum%% *}" != "${hub_sum:?}" ]; then
		echo "The download has another checksum, so nothing is installed. Fetch this script again, and run it." >&2
		exit 1
	fi
	chmod 755 "$new"
	if ! "$new" --version; then
		echo "The hub's build does not run here, so nothing is installed. Build it from its source: $hub/docs/" >&2
		exit 1
	fi
	mv "$new" "$dir/winnow"
	echo "Installed $dir/winnow. Next, in your repository: winnow login --api-url $hub"
	case ":$PATH:" in
	*":$dir:"*) ;;
	*) echo "Add $dir to PATH first." ;;
	esac
}

# The hub adds a last line that calls main, so a download that is cut off runs nothing.
