module github.com/attune/attune/bench

go 1.26.0

require (
	github.com/klauspost/cpuid/v2 v2.4.2
	github.com/attune/attune v0.0.0
	github.com/twotwotwo/sorts v0.0.0-20160814051341-bf5c1f2b8553
	golang.org/x/sys v0.50.0
	gonum.org/v1/gonum v0.17.0
)

replace github.com/attune/attune => ../
