//go:build !purego

package machine

const assembly = true
