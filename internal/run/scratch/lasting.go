package scratch

import "unsafe"

// Lasting allocates memory that its owner keeps: zero, aligned and paged as
// borrowed memory is, and no part of any pool. The length must be positive.
func Lasting(bytes int) []byte {
	room := make([]byte, bytes+align)
	room = room[-uintptr(unsafe.Pointer(&room[0]))%align:][:bytes]
	adviseHuge(unsafe.Pointer(&room[0]), bytes)
	return room
}
