"""Each workspace's writable layer over the image, on the second disk."""

import hashlib
import os

import linux

_DISK = "/run/layers"
_IMAGE = "/run/image"
_ROOTS = "/run/roots"
_HOME_FOLDERS = ("root", "home")


class Layers:
    def __init__(self, image_id: str) -> None:
        self._image_id = image_id
        for folder in (_DISK, _IMAGE, _ROOTS):
            os.mkdir(folder)
        linux.mount("/", _IMAGE, flags=linux.MS_BIND)
        # Initialising the inode tables would fill the sparse disk with zeros.
        linux.mount("/dev/sdb", _DISK, "ext4", linux.MS_NOATIME, "noinit_itable,errors=remount-ro")
        self._disk = os.open(_DISK, os.O_RDONLY)

    def root(self, workspace: str) -> str:
        """Where the image is mounted with this workspace's layer over it."""
        name = hashlib.sha256(workspace.encode()).hexdigest()[:32]
        root = f"{_ROOTS}/{name}"
        if not os.path.ismount(root):
            layer = self._prepare(f"{_DISK}/{name}")
            os.makedirs(root, exist_ok=True)
            # Without redirect_dir, renaming one of the image's folders fails with EXDEV.
            options = f"lowerdir={_IMAGE},upperdir={layer}/upper,workdir={layer}/work,redirect_dir=on"
            linux.mount("overlay", root, "overlay", linux.MS_NODEV | linux.MS_NOATIME, options)
        return root

    def sync(self) -> None:
        linux.syncfs(self._disk)

    def _prepare(self, versions: str) -> str:
        """
        A layer fits only the image that it was made over, so each image gets its own.
        The home folders move into the current one; the rest of an earlier layer stays where it is.
        """
        layer = f"{versions}/{self._image_id}"
        os.makedirs(f"{layer}/upper", exist_ok=True)
        os.makedirs(f"{layer}/work", exist_ok=True)
        for image_id in os.listdir(versions):
            for home in _HOME_FOLDERS:
                earlier, current = f"{versions}/{image_id}/upper/{home}", f"{layer}/upper/{home}"
                if os.path.lexists(earlier) and not os.path.lexists(current):
                    os.rename(earlier, current)
        return layer
