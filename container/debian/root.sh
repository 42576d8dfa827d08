#!/bin/sh
# Installs Debian trixie for i386, and writes it as OUT/root.ext4.
# Usage: root.sh OUT KEYRING [SOURCE...]
set -eu
out=$1
keyring=$2
shift 2
PATH=$PATH:/usr/sbin:/sbin
umask 022
work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"; chown -R --reference="$out" "$out"' EXIT
trap 'exit 1' HUP INT TERM
chmod 755 "$work"
tree=$work/tree
# apt verifies signatures as its own user, who may not be able to enter the project's folder.
cp "$keyring" "$work/keyring.gpg"

# Debian's npm depends on webpack and Node's C++ headers: 220 packages that it does not load.
# An empty package provides both names. Either can still be installed by its name.
mkdir -p "$work/npm-extras/DEBIAN"
cat >"$work/npm-extras/DEBIAN/control" <<CONTROL
Package: sidecar-npm-extras
Version: 1
Architecture: all
Maintainer: DSH Sidecar
Provides: webpack, libnode-dev
Description: stands in for dependencies that npm does not load
CONTROL
dpkg-deb --build -Zgzip "$work/npm-extras" "$work/npm-extras.deb"

mmdebstrap --arch=i386 --variant=apt --keyring="$work/keyring.gpg" \
  --include=bash,coreutils,git,python3,python3-pip,python3-venv,nodejs,npm,ripgrep,curl,ca-certificates \
  --include=procps,patch,less,file,jq,unzip,xz-utils,netbase \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-include=/usr/share/doc/*/copyright' \
  --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/info/*' \
  --dpkgopt='path-exclude=/usr/share/locale/*' --dpkgopt='path-exclude=/usr/share/lintian/*' \
  --essential-hook="upload $work/npm-extras.deb /tmp/extras.deb" \
  --essential-hook='chroot "$1" dpkg --install /tmp/extras.deb' \
  --customize-hook='chroot "$1" python3 -m compileall -q /usr/lib/python3.13 /usr/lib/python3' \
  trixie "$tree" "$@" </dev/null

# A locale is one file to open, not twelve, which saves a sixth of the time that a small program takes to start.
chroot "$tree" localedef --quiet --add-to-archive /usr/lib/locale/C.utf8
# Each of these is a 3 MB copy of git, for mail, WebDAV, hosting over SSH and giant repositories.
(cd "$tree/usr" && rm bin/scalar bin/git-shell lib/git-core/scalar lib/git-core/git-shell \
  lib/git-core/git-imap-send lib/git-core/git-http-push lib/git-core/git-http-fetch)
ln -f "$tree/usr/bin/git" "$tree/usr/lib/git-core/git"

# These came from the machine that builds.
rm -f "$tree/etc/apt/sources.list" "$tree/etc/resolv.conf" "$tree/var/cache/ldconfig/aux-cache"
find "$tree/var/log" -type f -delete
echo sidecar >"$tree/etc/hostname"
printf '127.0.0.1 localhost sidecar\n::1 localhost\n' >"$tree/etc/hosts"

mkdir "$tree/workspace"
cat >"$tree/etc/gitconfig" <<CONFIG
[user]
	name = DSH Sidecar
	email = sidecar@localhost
[init]
	defaultBranch = main
[safe]
	directory = *
CONFIG

megabytes=$(du -sm "$tree" | cut -f1)
inodes=$(find "$tree" | wc -l)
mke2fs -q -t ext4 -b 4096 -m 0 -N $((inodes + 1000)) -O ^has_journal,^metadata_csum,^resize_inode \
  -d "$tree" "$out/root.ext4" $((megabytes + 32))M
