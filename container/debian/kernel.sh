#!/bin/sh
# Takes the kernel, its modules, busybox and the BIOS from bookworm, the last Debian with an i386 kernel.
# Usage: kernel.sh OUT [SOURCE...]
set -eu
out=$1
shift
PATH=$PATH:/usr/sbin:/sbin
work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"; chown -R --reference="$out" "$out"' EXIT
trap 'exit 1' HUP INT TERM
chmod 755 "$work"
tree=$work/tree

mmdebstrap --arch=i386 --variant=extract --keyring=/usr/share/keyrings/debian-archive-keyring.gpg \
  --include=linux-image-686,busybox-static,seabios,debian-archive-keyring \
  bookworm "$tree" "$@" </dev/null

version=$(ls "$tree/lib/modules")
cp "$tree/boot/vmlinuz-$version" "$out/kernel"
cp "$tree/usr/share/seabios/bios.bin" "$tree/usr/share/seabios/vgabios-stdvga.bin" "$out"
# An older host's own keyring can verify bookworm but not trixie.
cp "$tree/usr/share/keyrings/debian-archive-keyring.gpg" "$out/keyring.gpg"

mkdir -p "$out/initramfs/modules"
cp "$tree/bin/busybox" "$out/initramfs"
depmod -b "$tree" "$version"
modprobe -d "$tree" -S "$version" -C /dev/null --show-depends --all \
  virtio_pci virtio_console 9pnet_virtio 9p ata_piix sd_mod crc32c_generic ext4 overlay >"$work/modules"
# Numbered in the order of loading. The emulated CPU has no CRC instruction.
awk '$1 == "insmod" && !/crc32c-intel/ && !seen[$2]++ { print 10 + n++, $2 }' "$work/modules" |
  while read -r number module; do cp "$module" "$out/initramfs/modules/$number-${module##*/}"; done

mkdir "$out/copyright"
for name in "linux-image-$version" busybox-static seabios; do
  cp "$tree/usr/share/doc/$name/copyright" "$out/copyright/$name"
done
