//go:build !unix || aix || solaris

package record

import "os"

const canLock = false

func tryLock(*os.File, bool) bool { return true }
