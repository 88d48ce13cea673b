package db

import "golang.org/x/sys/unix"

// onNetwork reports whether dir is on a file system that several machines may share.
func onNetwork(dir string) bool {
	var fs unix.Statfs_t
	if unix.Statfs(dir, &fs) != nil {
		return false
	}
	const lustre, gpfs, beegfs, panfs = 0x0bd00bd0, 0x47504653, 0x19830326, 0xaad7aaea
	switch uint32(fs.Type) {
	case unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC,
		unix.CEPH_SUPER_MAGIC, unix.AFS_SUPER_MAGIC, unix.AFS_FS_MAGIC, unix.OCFS2_SUPER_MAGIC,
		unix.V9FS_MAGIC, unix.FUSE_SUPER_MAGIC, lustre, gpfs, beegfs, panfs:
		return true
	}
	return false
}
