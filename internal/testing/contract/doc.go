// Package contract holds no code, only the tests of what users may rely on for
// good: the exported API (api.txt), the commands with their flags and JSON keys
// (commands.txt), and files that earlier versions wrote (testdata).
//
// The fixtures are never written again. A new format gets a new one. After a
// deliberate change to the API or the commands, run
//
//	go test ./internal/testing/contract -update
//
// which writes the listings anew. It refuses to drop a name that the manual shows.
package contract
