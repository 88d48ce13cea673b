// Package contract holds no code, only the tests of what users may rely on for
// good: the exported API, and files that earlier versions wrote.
//
// The fixtures in testdata are never written again. A new format gets a new one.
// After a deliberate addition to the API, refresh its listing with
//
//	go test ./internal/contract -run API -update
package contract
